"""Progress bars with the time left, on standard error."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

from tqdm import tqdm

T = TypeVar("T")

LOG_SECONDS = 30
"""How often a bar is redrawn where standard error is a file."""


@contextmanager
def progress_bar(title: str, total: float, show: bool) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes how much of `total` is done."""
    with tqdm(
        desc=f"{title:<23}",
        total=total,
        disable=not show,
        bar_format="{desc} {percentage:3.0f}% |{bar:24}| {elapsed} spent, {remaining} left",
        mininterval=0.2 if sys.stderr.isatty() else LOG_SECONDS,
        maxinterval=2 * LOG_SECONDS,
        miniters=0,
        smoothing=0.05,
    ) as bar:

        def advance_to(done: float) -> None:
            bar.update(min(done, total) - bar.n)

        yield advance_to
        advance_to(total)


class Counted(Protocol):
    def __call__(self, items: Iterable[T], /) -> Iterator[T]: ...


def counting(advance_to: Callable[[float], None]) -> Counted:
    """Gives a function that passes items on, and moves the bar by one for each."""
    done = itertools.count(1)

    def counted(items: Iterable[T]) -> Iterator[T]:
        for item in items:
            yield item
            advance_to(next(done))

    return counted
