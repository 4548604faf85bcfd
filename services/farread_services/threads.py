"""Running work beside the event loop, in threads and task groups."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from farread.stopping import run_until

P = ParamSpec("P")
T = TypeVar("T")


def first_of(error: BaseException) -> BaseException:
    """Task groups wrap what is raised in them, at each level."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """If the caller is cancelled, the work is stopped, and has ended before the caller goes on."""
    stop, call = threading.Event(), partial(work, *args, **kwargs)
    future = asyncio.get_running_loop().run_in_executor(None, run_until, stop, call)
    try:
        return await asyncio.shield(future)
    finally:
        if not future.done():
            stop.set()
            await asyncio.gather(future, return_exceptions=True)
