"""The tasks of one round of labelling and training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from farread.recipe import Training
from farread.run import tasks
from farread.run.job import Job, Lineage
from farread.run.split import ClipText, Part, Split, split_again, split_clips
from farread.run.store import Store
from farread.sampling.crops import HELD_OUT_SIZE, TRAINING_SIZE
from farread.tracking.joining import JoinedClip
from farread.video.clips import Stretch, cut_into_clips
from farread.video.index import Index

MIN_CROPS_A_CLIP, MAX_CROPS_A_CLIP = 8, 128
HELD_OUT_CROPS_A_CLIP = 48


@dataclass(frozen=True)
class RecordingPlan:
    join: tasks.JoinTask
    fuses: tuple[tasks.FuseTask, ...]


class Round:
    """Each part can be asked for once the phases before it are done."""

    def __init__(self, job: Job, store: Store, before: "Round | None" = None) -> None:
        self._job, self._store, self.before = job, store, before
        self.number: int = 1 if before is None else before.number + 1

    @cached_property
    def recordings(self) -> dict[str, RecordingPlan]:
        if self.before is None:
            return {name: self._plan(self._first_carries(name)) for name in self._job.recordings}
        if not self._job.has_frames:
            return self.before.recordings
        again, earlier = self.before._again, self.before.recordings.items()
        return {name: self._plan(list(map(again, p.join.tracks))) for name, p in earlier}

    @property
    def new_carries(self) -> list[tasks.CarryTask]:
        carries = (carry for plan in self.recordings.values() for carry in plan.join.tracks)
        return [carry for carry in carries if carry.round == self.number]

    @property
    def baseline_fuses(self) -> list[tasks.FuseTask]:
        """What is taught in place of the tracked labels, if the recipe says so."""
        if self._job.recipe.sampling.labels == "tracked":
            return []
        return [replace(fuse, method="detected") for fuse in self._fuses.values()]

    @cached_property
    def split(self) -> Split:
        job, settings = self._job, self._job.recipe.sampling
        clips = [
            ClipText(fuse.stretch, joined.track_ids, joined.far_track_ids)
            for plan in self.recordings.values()
            for fuse, joined in zip(
                plan.fuses, self._store.load(plan.join.key, list[JoinedClip]), strict=True
            )
        ]
        if self.before is not None:
            return split_again(self.before.split, clips, job.trained_on)
        held_out = {entry.recording for entry in job.inputs if entry.held_out}
        most = settings.max_crops // MIN_CROPS_A_CLIP
        return split_clips(clips, held_out, job.trained_on, most, settings.split == "time")

    @property
    def crops(self) -> list[tasks.CropTask]:
        return [scenes.crop for scenes in (*self.training, *self.tuning, *self.proof)]

    @cached_property
    def training(self) -> tuple[tasks.SceneSet, ...]:
        # A power of two, so that a little more footage seldom means cutting all crops again.
        fair_share = self._job.recipe.sampling.max_crops // max(len(self.split.training), 1)
        count = min(1 << (fair_share.bit_length() - 1), MAX_CROPS_A_CLIP)
        fuses = {fuse.stretch: fuse for fuse in self.baseline_fuses} or self._fuses
        return self._sets(self.split.training, fuses, TRAINING_SIZE, count)

    @cached_property
    def tuning(self) -> tuple[tasks.SceneSet, ...]:
        return self._sets(self.split.tuning, self._fuses, HELD_OUT_SIZE, HELD_OUT_CROPS_A_CLIP)

    @cached_property
    def proof(self) -> tuple[tasks.SceneSet, ...]:
        return self._sets(self.split.proof, self._fuses, HELD_OUT_SIZE, HELD_OUT_CROPS_A_CLIP)

    @cached_property
    def train(self) -> tasks.TrainTask:
        teacher, earlier_key = self._job.detector, self.before.train.key if self.before else ""
        lesson = self._lesson(teacher, self._job.recipe.training)
        return tasks.TrainTask(lesson, self.number, earlier_key)

    @cached_property
    def student(self) -> tasks.StoredStudent:
        return self._store.load(self.train.key, tasks.StoredStudent)

    def following(self) -> "Round | None":
        is_last = self.number == self._job.recipe.rounds or not self.student.tuning.has_gained
        return None if is_last else Round(self._job, self._store, self)

    @cached_property
    def train_reader(self) -> tasks.TrainReaderTask | None:
        settings = self._job.recipe.reader_training
        lesson = self._lesson(self._job.reader, settings)
        return tasks.TrainReaderTask(lesson) if settings.steps else None

    @property
    def best(self) -> "Round":
        """This round, unless it made the student clearly worse."""
        return self.before if self.before and self.student.tuning.has_lost else self

    @cached_property
    def prove(self) -> tasks.ProveTask:
        teacher = self._job.detector.model, self._job.reader.model
        reader = self._store.load(self.train_reader.key, str) if self.train_reader else teacher[1]
        return tasks.ProveTask(teacher, (self.best.student.model, reader), self.proof)

    @cached_property
    def _fuses(self) -> dict[Stretch, tasks.FuseTask]:
        return {fuse.stretch: fuse for plan in self.recordings.values() for fuse in plan.fuses}

    def _lesson(self, teacher: Lineage, settings: Training) -> tasks.Lesson:
        """An earlier student moves half as far, since the footage that taught it may be gone."""
        if teacher.is_student:
            settings = replace(settings, teacher_share=(1 + settings.teacher_share) / 2)
        return tasks.Lesson(teacher.model, self.training, self.tuning, settings)

    def _first_carries(self, recording: str) -> list[tasks.CarryTask]:
        job, recipe, aside = self._job, self._job.recipe, set(self._job.set_aside)
        index = self._store.load(tasks.IndexTask(recording).key, Index)
        clips = cut_into_clips(index, recipe.labelling.clip_seconds)
        finder = job.detector.model if job.has_detector else tasks.Saved(job.predictions[recording])
        detects = (
            tasks.DetectTask(recording, clip, finder, job.reader.first, recipe.labelling)
            for clip in clips
            if Stretch(recording, clip.start, clip.stop) not in aside
        )
        return [tasks.CarryTask(tasks.TrackTask(detect, recipe.tracking)) for detect in detects]

    def _again(self, carry: tasks.CarryTask) -> tasks.CarryTask:
        """For the next round. Only clips in use are looked at again, which bounds its cost."""
        if carry.stretch not in self.split.stretches:
            return carry
        track, student = carry.track, self.student.model
        detect = replace(
            track.detect, detector=student, round=self.number + 1, earlier_key=track.detect.key
        )
        return tasks.CarryTask(replace(track, detect=detect, earlier_key=track.key))

    def _plan(self, carries: Sequence[tasks.CarryTask]) -> RecordingPlan:
        join, numbered = tasks.JoinTask(tuple(carries)), tuple(enumerate(carries))
        join_key, method = join.key, self._job.recipe.tracking.method
        fuses = (
            tasks.FuseTask(join_key, n, carry.track.detect, method, numbered[max(n - 1, 0) : n + 2])
            for n, carry in numbered
        )
        return RecordingPlan(join, tuple(fuses))

    def _sets(
        self,
        parts: Sequence[Part],
        fuses: dict[Stretch, tasks.FuseTask],
        size: tuple[int, int],
        count: int,
    ) -> tuple[tasks.SceneSet, ...]:
        deploy_size = self._job.recipe.sampling.deploy_size
        return tuple(
            tasks.SceneSet(
                tasks.CropTask(fuses[part.stretch], size, count, deploy_size),
                part.excused_track_ids,
            )
            for part in parts
        )
