"""The local runner: does a job's tasks on this machine until none are left."""

import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial

from farread.progress import progress_bar
from farread.run.crew.leader import Crew
from farread.run.job import Job
from farread.run.plan import Goal, Phase, phases
from farread.run.store import FolderStore
from farread.video.sources import Source


def run_locally(
    job: Job, store: FolderStore, goal: Goal, find_source: Callable[[str], Source], progress: bool
) -> None:
    """One process takes a clip through all the stages of a phase, so they share its frames."""
    with closing(Crew(store, find_source)) as crew:
        for phase in phases(job, store, goal):
            rows = zip(*phase, strict=True)
            chains = [chain for row in rows if (chain := [t for t in row if not store.has(t.key)])]
            if chains:
                with progress_bar(_title(phase), sum(map(len, chains)), progress) as advance_to:
                    crew.do(chains, partial(_Tally().add, advance_to))


def _title(phase: Phase) -> str:
    return ", ".join(stage[0].title for stage in phase[:2])


class _Tally:
    def __init__(self) -> None:
        self._done, self._lock = 0.0, threading.Lock()

    def add(self, advance_to: Callable[[float], None], tasks: float) -> None:
        with self._lock:
            self._done += tasks
            advance_to(self._done)
