"""Sharing a phase's chains of tasks among helper processes."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import IO, cast

import msgspec
import psutil

from farread.errors import InputError
from farread.hardware import cores, give_back_freed_memory, wants_cuda
from farread.run.crew import messages
from farread.run.store import FolderStore
from farread.run.tasks import Task
from farread.run.worker import Keep, Worker
from farread.video.sources import Source

HELPER_BYTES = 2 * 2**30
"""What one takes in 4K: its frames, its networks and Python."""

MAX_HELPERS_ON_GPU = 8
"""Each has its own copy of the networks on the card."""


def crew_size() -> int:
    by_memory: int = psutil.virtual_memory().available // HELPER_BYTES
    return max(min(cores(), by_memory, MAX_HELPERS_ON_GPU if wants_cuda() else by_memory), 1)


class Crew:
    def __init__(self, store: FolderStore, find_source: Callable[[str], Source]) -> None:
        self._store, self._find_source, self._size = store, find_source, crew_size()
        self._helpers: list[subprocess.Popen[bytes]] = []
        self._warnings: set[str] = set()

    def do(self, chains: Sequence[list[Task]], on_progress: Callable[[float], None]) -> None:
        """`on_progress` gets how many more tasks are done. One chain needs no helper."""
        if (count := min(self._size, len(chains))) == 1:
            self.close()  # training may need their memory
            worker = Worker(self._store, self._find_source, Keep())
            for chain in chains:
                worker.do_chain(chain, on_progress)
            return
        if not self._helpers:
            give_back_freed_memory()  # such as what the last round's training took
        self._helpers += [self._start() for _ in range(count - len(self._helpers))]
        remaining, begin = iter(chains), messages.Begin(cores() // count)
        with ThreadPoolExecutor(count) as pool:
            try:
                leads = [
                    pool.submit(self._lead, helper, begin, remaining, on_progress)
                    for helper in self._helpers[:count]
                ]
                for lead in as_completed(leads):
                    lead.result()
            except BaseException:
                for helper in self._helpers:
                    helper.kill()
                raise

    def close(self) -> None:
        while self._helpers:
            with suppress(BrokenPipeError), self._helpers.pop() as helper:
                helper.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        path = os.pathsep.join(filter(None, sys.path))
        return subprocess.Popen(  # noqa: S603
            [sys.executable, "-P", "-m", "farread.run.crew.helper", self._store.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # so that Ctrl-C reaches only the leader
        )

    def _lead(
        self,
        helper: "subprocess.Popen[bytes]",
        begin: messages.Begin,
        chains: Iterator[list[Task]],
        on_progress: Callable[[float], None],
    ) -> None:
        orders, reports = cast(IO[bytes], helper.stdin), cast(IO[bytes], helper.stdout)
        try:
            begin.send(orders)
            for chain in chains:
                messages.Do(chain).send(orders)
                while not isinstance(report := _next_report(reports), messages.Done):
                    self._answer(report, orders, on_progress)
        except (BrokenPipeError, EOFError):
            raise ChildProcessError(
                f"a helper process ended with status {helper.wait()}. If memory ran out, "
                "OMP_NUM_THREADS=1 needs the least. What is done is kept."
            ) from None

    def _answer(
        self, report: messages.Report, orders: IO[bytes], on_progress: Callable[[float], None]
    ) -> None:
        match report:
            case messages.Find(recording):
                found = self._find_source(recording)
                pictures = list(map(str, found.pictures))
                messages.Place(str(found.path), pictures, found.mark).send(orders)
            case messages.Progress(tasks):
                on_progress(tasks)
            case messages.Warned(text) if text not in self._warnings:
                self._warnings.add(text)
                logging.getLogger("farread").warning("%s", text)
            case messages.Refused(text):
                raise InputError(text)
            case messages.Failed(number, text, path):
                raise OSError(number, text, path)


def _next_report(reports: IO[bytes]) -> messages.Report:
    if not (line := reports.readline()).endswith(b"\n"):
        raise EOFError
    report: messages.Report = msgspec.json.decode(line, type=messages.Report)
    return report
