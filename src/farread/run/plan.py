"""The planner: from a job and the artifacts that exist to the tasks that come next.

It writes nothing. `phases` is the whole pipeline, in order.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from farread.errors import InputError
from farread.run import tasks
from farread.run.job import Job
from farread.run.rounds import Round
from farread.run.store import Store

Goal = Literal["labels", "crops", "student"]

Phase = Sequence[Sequence[tasks.Task]]
"""Stages of one length. A task needs only the one in its place in the stage before."""


def phases(job: Job, store: Store, goal: Goal) -> Iterator[Phase]:
    """Ask for a phase only when those before it are done."""
    yield [[tasks.IndexTask(recording) for recording in job.recordings]]
    current = Round(job, store)
    yield [current.takes.links]
    yield from _labelling(current)
    if goal == "labels":
        return
    yield [current.crops]
    if goal == "crops" or not current.split.training:
        return
    yield [[current.train]]
    while following := current.following():
        current = following
        yield from _labelling(current)
        yield [current.crops]
        yield [[current.train]]
    if current.train_reader:
        yield [[current.train_reader]]
    yield [[current.prove, *filter(None, [current.prove_on_sample])]]


def _labelling(current: Round) -> Iterator[Phase]:
    carries = current.new_carries
    yield [[c.track.detect for c in carries], [c.track for c in carries], carries]
    yield [[plan.join for plan in current.plans]]
    yield [[*current.fuses.values(), *current.baseline_fuses]]


def next_tasks(job: Job, store: Store, goal: Goal) -> list[tasks.Task]:
    """Tasks that can run now, in any order. None once the goal is reached."""
    for stage in itertools.chain.from_iterable(phases(job, store, goal)):
        if missing := [task for task in stage if not store.has(task.key)]:
            return missing
    return []


def last_round(job: Job, store: Store) -> Round:
    """The latest whose labels are whole. Needs those of the first."""
    current = Round(job, store)
    while job.has_detector and store.has(current.train.key) and (following := current.following()):
        if not all(store.has(fuse.key) for fuse in following.fuses.values()):
            break
        current = following
    return current


def labelled_round(job: Job, store: Store, place: object) -> Round:
    """`last_round`, for a command that can't do without labels."""
    if next_tasks(job, store, "labels"):
        raise InputError(f"{place}: labelling has not finished; repeat the command that began it")
    return last_round(job, store)


def check_learnable(job: Job, store: Store) -> None:
    split = Round(job, store).split
    if split.training and job.recipe.sampling.split == "time" and not split.proof:
        raise InputError(
            'split = "time" leaves nothing to test on: it needs a recording of two clips with '
            "text or more, whose end was never learnt from"
        )
    if not split.training:
        first, *others = (entry.path for entry in job.inputs if not entry.held_out)
        where = f"{first} and {len(others)} more" if others else first
        raise InputError(
            f"{where}: no legible text to learn from; it needs to come near enough for the "
            "teacher to read it, and to move in the picture"
            + (", outside the mask" if job.recipe.labelling.mask else "")
        )


def about_to_train(job: Job, store: Store) -> Job:
    """The job, with its training clips noted as learnt. Its plan stays the same."""
    learnt = {*job.trained_on, *(part.stretch for part in Round(job, store).split.training)}
    return replace(job, trained_on=tuple(sorted(learnt)))
