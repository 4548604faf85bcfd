"""Measuring, and printing rows."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Usage:
    seconds: float
    gigabytes: float
    """The peak of all its processes together."""


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def command_line(*arguments: object, env: Mapping[str, str] | None = None) -> Usage:
    command, peak = [sys.executable, "-m", "farread", *map(str, arguments)], 0
    start = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, env=env) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(one.memory_info().rss for one in family))
                process.wait(0.2)
    if process.returncode:
        sys.exit(f"farread {arguments[0]} failed")
    return Usage(time.perf_counter() - start, peak / 1e9)


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def row(*cells: object) -> None:
    shown = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)
