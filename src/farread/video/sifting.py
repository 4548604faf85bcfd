"""One bad file among many is left out, so that it does not cost a user the rest."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from farread.errors import InputError
from farread.video.sources import Source

T = TypeVar("T")


def sift(
    sources: Sequence[Source], check: Callable[[Source], T]
) -> tuple[dict[Source, T], dict[Source, str]]:
    """What `check` gives for the good ones, and why it refused the others, if any is good."""
    good, faults = {}, {}
    for source in sources:
        try:
            good[source] = check(source)
        except InputError as error:
            faults[source] = str(error)
    if faults and not good:
        first, *others = faults.values()
        raise InputError(first + f"; the other {len(others)} can't be used either" * bool(others))
    for fault in faults.values():
        logging.getLogger("farread").warning("skipped %s", fault)
    return good, {
        source: fault.removeprefix(f"{source.path}: ") for source, fault in faults.items()
    }
