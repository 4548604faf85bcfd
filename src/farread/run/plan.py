"""The planner: from a job and the artifacts that exist to the tasks that come next.

It writes nothing. `stages` is the whole pipeline, in order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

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


def next_tasks(job: Job, store: Store, goal: Goal) -> list[tasks.Task]:
    """Tasks that can run now, in any order. None once the goal is reached."""
    for stage in stages(job, store, goal):
        if missing := [task for task in stage if not store.has(task.key)]:
            return missing
    return []


def stages(job: Job, store: Store, goal: Goal) -> Iterator[Sequence[tasks.Task]]:
    """Ask for a stage only when those before it are done."""
    yield [tasks.IndexTask(recording) for recording in job.recordings]
    plans = [plan_recording(job, store, recording) for recording in job.recordings]
    yield [fuse.detect for plan in plans for fuse in plan.fuses]
    yield [carry.track for plan in plans for carry in plan.join.tracks]
    yield [carry for plan in plans for carry in plan.join.tracks]
    yield [plan.join for plan in plans]
    yield [fuse for plan in plans for fuse in plan.fuses]
    if goal == "labels":
        return
    prove = plan_student(job, store)
    yield [scenes.crop for scenes in (*prove.train.training, *prove.train.tuning, *prove.proof)]
    if goal == "student" and prove.train.training:
        yield [prove.train]
        yield [prove]


def plan_recording(job: Job, store: Store, recording: str) -> RecordingPlan:
    """Needs the recording's index."""
    index, settings = store.load(tasks.IndexTask(recording).key, Index), job.recipe.labelling
    clips, tracking = cut_into_clips(index, settings.clip_seconds), job.recipe.tracking
    detects = [tasks.DetectTask(recording, c, job.detector, job.reader, settings) for c in clips]
    join = tasks.JoinTask(tuple(tasks.CarryTask(tasks.TrackTask(d, tracking)) for d in detects))
    join_key, numbered, as_published = (
        join.key,
        tuple(enumerate(join.tracks)),
        tracking.method == "paper",
    )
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
            fuses[stretch := stretch_of(fuse)] = fuse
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


def stretch_of(fuse: tasks.FuseTask) -> Stretch:
    return Stretch(fuse.detect.recording, fuse.detect.clip.start, fuse.detect.clip.stop)
