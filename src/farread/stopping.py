"""Stopping a stage from another thread. Stages check at every frame, network call and step."""

import threading
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")

_signal: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class StoppedError(Exception):
    """An `Exception`, since PyAV swallows any other kind from a file's `read`, and then spins."""


def run_until(stop: threading.Event, work: Callable[[], T]) -> T:
    """Raises `StoppedError` soon after `stop` is set."""
    context = copy_context()
    context.run(_signal.set, stop)
    return context.run(work)


def check_stop() -> None:
    if (stop := _signal.get()) is not None and stop.is_set():
        raise StoppedError
