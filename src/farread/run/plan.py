"""The planner: from a job and the artifacts that exist to the tasks that come next.

It writes nothing. `phases` is the whole pipeline, in order.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from farread.errors import InputError
from farread.run import tasks
from farread.run.job import Job
from farread.run.split import ClipText, Part, split_clips
from farread.run.store import Store
from farread.sampling.crops import HELD_OUT_SIZE, TRAINING_SIZE
from farread.tracking.joining import JoinedClip
from farread.video.clips import Stretch, cut_into_clips
from farread.video.index import Index

Goal = Literal["labels", "crops", "student"]

MIN_CROPS_A_CLIP, MAX_CROPS_A_CLIP = 8, 128
HELD_OUT_CROPS_A_CLIP = 48


@dataclass(frozen=True)
class RecordingPlan:
    index: Index
    join: tasks.JoinTask
    fuses: tuple[tasks.FuseTask, ...]


Phase = Sequence[Sequence[tasks.Task]]
"""Stages of one length. A task needs only the one in its place in the stage before."""


def next_tasks(job: Job, store: Store, goal: Goal) -> list[tasks.Task]:
    """Tasks that can run now, in any order. None once the goal is reached."""
    for stage in itertools.chain.from_iterable(phases(job, store, goal)):
        if missing := [task for task in stage if not store.has(task.key)]:
            return missing
    return []


def phases(job: Job, store: Store, goal: Goal) -> Iterator[Phase]:
    """Ask for a phase only when those before it are done."""
    yield [[tasks.IndexTask(recording) for recording in job.recordings]]
    yield from _labelling_phases(job, store)
    if goal == "labels":
        return
    prove = plan_student(job, store)
    yield [[scenes.crop for scenes in (*prove.train.training, *prove.train.tuning, *prove.proof)]]
    if goal == "student" and prove.train.training:
        yield [[prove.train], [prove]]


def _labelling_phases(job: Job, store: Store) -> Iterator[Phase]:
    joins, fuses = [], list[tasks.FuseTask]()
    for recording in job.recordings:  # one index at a time: a week of them is gigabytes
        plan = plan_recording(job, store, recording)
        joins.append(plan.join)
        fuses += plan.fuses
    carries = [carry for join in joins for carry in join.tracks]
    yield [[c.track.detect for c in carries], [c.track for c in carries], carries]
    yield [joins]
    yield [fuses]


def plan_recording(job: Job, store: Store, recording: str) -> RecordingPlan:
    """Needs the recording's index."""
    index, settings = store.load(tasks.IndexTask(recording).key, Index), job.recipe.labelling
    tracking, aside = job.recipe.tracking, set(job.set_aside)
    clips = cut_into_clips(index, settings.clip_seconds)
    clips = [clip for clip in clips if Stretch(recording, clip.start, clip.stop) not in aside]
    detects = [tasks.DetectTask(recording, c, job.detector, job.reader, settings) for c in clips]
    join = tasks.JoinTask(tuple(tasks.CarryTask(tasks.TrackTask(d, tracking)) for d in detects))
    join_key, numbered = join.key, tuple(enumerate(join.tracks))
    as_published = tracking.method == "paper"
    fuses = (
        tasks.FuseTask(join_key, n, detect, as_published, numbered[max(n - 1, 0) : n + 2])
        for n, detect in enumerate(detects)
    )
    return RecordingPlan(index, join, tuple(fuses))


def plan_student(job: Job, store: Store) -> tasks.ProveTask:
    """Needs every recording's joined tracks. The last task holds all that lead to it."""
    fuses, clips = {}, []
    for recording in job.recordings:
        plan = plan_recording(job, store, recording)
        joined_clips = store.load(plan.join.key, list[JoinedClip])
        for fuse, joined in zip(plan.fuses, joined_clips, strict=True):
            fuses[stretch := fuse.stretch] = fuse
            clips.append(ClipText(stretch, joined.track_ids, joined.far_track_ids))
    settings = job.recipe.training
    held_out = {entry.recording for entry in job.inputs if entry.held_out}
    split = split_clips(clips, held_out, job.trained_on, settings.max_crops // MIN_CROPS_A_CLIP)
    # A power of two, so that a little more footage seldom means cutting all crops again.
    fair_share = settings.max_crops // max(len(split.training), 1)
    count = min(1 << (fair_share.bit_length() - 1), MAX_CROPS_A_CLIP)

    def sets(
        parts: Sequence[Part], size: tuple[int, int], count: int
    ) -> tuple[tasks.SceneSet, ...]:
        return tuple(
            tasks.SceneSet(tasks.CropTask(fuses[part.stretch], size, count), part.excused_track_ids)
            for part in parts
        )

    training = sets(split.training, TRAINING_SIZE, count)
    tuning = sets(split.tuning, HELD_OUT_SIZE, HELD_OUT_CROPS_A_CLIP)
    train = tasks.TrainTask(job.detector, training, tuning, settings)
    return tasks.ProveTask(train, sets(split.proof, HELD_OUT_SIZE, HELD_OUT_CROPS_A_CLIP))


def check_learnable(job: Job, plan: tasks.ProveTask) -> None:
    if not plan.train.training:
        first, *others = (entry.path for entry in job.inputs if not entry.held_out)
        where = f"{first} and {len(others)} more" if others else first
        raise InputError(
            f"{where}: no legible text to learn from; it needs to come near enough for the "
            "teacher to read it, and to move in the picture"
        )


def about_to_train(job: Job, plan: tasks.ProveTask) -> Job:
    """The job, with the plan's training clips noted as learnt. Its plan stays the same."""
    learnt = {*job.trained_on, *(scenes.crop.stretch for scenes in plan.train.training)}
    return replace(job, trained_on=tuple(sorted(learnt)))
