"""The local runner: does a job's tasks in this process until none are left."""

from collections.abc import Callable
from functools import partial

from farread.progress import progress_bar
from farread.run.job import Job
from farread.run.plan import Goal, next_tasks
from farread.run.store import Store
from farread.run.worker import Keep, Worker
from farread.video.sources import Source


def run_locally(
    job: Job, store: Store, goal: Goal, find_source: Callable[[str], Source], progress: bool
) -> None:
    while tasks := next_tasks(job, store, goal):
        worker = Worker(store, find_source, Keep())  # so no stage pays for another's memory
        with progress_bar(tasks[0].title, len(tasks), progress) as advance_to:
            for done, task in enumerate(tasks):
                worker.do(task, partial(_report, advance_to, done))
                advance_to(done + 1)


def _report(advance_to: Callable[[float], None], tasks_done: int, share: float) -> None:
    advance_to(tasks_done + share)
