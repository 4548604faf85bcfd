"""What this process may use of the machine. It loads neither torch nor an inference engine."""

import ctypes
import functools
import gc
import logging
import os
import platform
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import joblib

from farread.errors import InputError

T = TypeVar("T")
U = TypeVar("U")

DEVICES = ("auto", "cpu", "cuda")

MAX_LANES = 4
"""Each frame that is in a network at one time takes its own memory: about a gigabyte in 4K."""


def cores() -> int:
    """`OMP_NUM_THREADS` caps them, as it does for torch."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked), 1) if asked.isdecimal() else int(joblib.cpu_count())


def lanes() -> int:
    """Networks this small go faster on a frame for each core than with all cores on one frame."""
    return min(cores(), MAX_LANES)


def in_lanes(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, on threads. It reads only a few items ahead."""
    count, under_way = lanes(), deque[Future[U]]()
    with ThreadPoolExecutor(count) as pool:
        for item in items:
            under_way.append(pool.submit(copy_context().run, work, item))
            if len(under_way) > count:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)


def keep_freed_memory() -> None:
    """Else glibc unmaps each frame or tensor, and page faults take up to a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 32 * 2**20)
        libc.mallopt(trim_threshold, 2**30)


def give_back_freed_memory() -> None:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def wants_cuda() -> bool:
    return _device() == "cuda" or (_device() == "auto" and _has_gpu())


@functools.cache
def note_no_cuda(cause: str) -> None:
    """For a library that can't use the GPU that is wanted. The CPU never stands in unannounced."""
    if _device() == "cuda":
        raise InputError(f"FARREAD_DEVICE is cuda, but {cause}")
    logging.getLogger("farread").warning(
        "this machine has a GPU, but %s. The CPU stands in; FARREAD_DEVICE=cpu accepts that", cause
    )


def _device() -> str:
    if (name := os.environ.get("FARREAD_DEVICE", "").casefold() or "auto") not in DEVICES:
        raise InputError(f"FARREAD_DEVICE: it must be one of {', '.join(DEVICES)}, not {name}")
    return name


@functools.cache
def _has_gpu() -> bool:
    """By the driver's word, which heeds `CUDA_VISIBLE_DEVICES`."""
    try:
        return bool(ctypes.CDLL("nvcuda" if os.name == "nt" else "libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
