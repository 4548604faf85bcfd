"""The tasks of one round of labelling and training."""

from collections.abc import Sequence
from dataclasses import replace as with_fields
from functools import cached_property

from msgspec.structs import replace

from farread.recipe import Training
from farread.run import tasks
from farread.run.job import Job, Lineage
from farread.run.labelling import Labels, TakePlan, first_plans, plan_again
from farread.run.split import Part, Split, split_again, split_clips
from farread.run.store import Store
from farread.run.takes import Takes
from farread.sampling.crops import HELD_OUT_SIZE, TRAINING_SIZE
from farread.video.clips import Stretch

MIN_CROPS_A_CLIP, MAX_CROPS_A_CLIP = 8, 128
HELD_OUT_CROPS_A_CLIP = 48


class Round:
    """Each part can be asked for once the phases before it are done."""

    def __init__(self, job: Job, store: Store, before: "Round | None" = None) -> None:
        self._job, self._store, self.before = job, store, before
        self.number: int = 1 if before is None else before.number + 1

    @cached_property
    def takes(self) -> Takes:
        return Takes(self._job, self._store)

    @cached_property
    def plans(self) -> list[TakePlan]:
        job, before = self._job, self.before
        if before is None:
            return first_plans(job, self.takes)
        if not job.has_frames:
            return before.plans
        student, used = before.student.model, before.split.stretches
        return [plan_again(job, plan, student, self.number, used) for plan in before.plans]

    @property
    def new_carries(self) -> list[tasks.CarryTask]:
        carries = (carry for plan in self.plans for carry in plan.join.tracks)
        return [carry for carry in carries if carry.round == self.number]

    @cached_property
    def fuses(self) -> dict[Stretch, tasks.FuseTask]:
        return {fuse.stretch: fuse for plan in self.plans for fuse in plan.fuses}

    @property
    def baseline_fuses(self) -> list[tasks.FuseTask]:
        """What is taught in place of the tracked labels, if the recipe says so."""
        if self._job.recipe.sampling.labels == "tracked":
            return []
        return [replace(fuse, method="detected") for fuse in self.fuses.values()]

    @cached_property
    def labels(self) -> Labels:
        return Labels(self._job, self._store, self.plans)

    @property
    def labels_by_recording(self) -> dict[str, list[tasks.LabelSet]]:
        clips: dict[str, list[tasks.LabelSet]] = {name: [] for name in self._job.recordings}
        for stretch, labels in self.labels.sets.items():
            clips[stretch.recording].append(labels)
        return clips

    @cached_property
    def split(self) -> Split:
        job, settings = self._job, self._job.recipe.sampling
        clips = self.labels.text(with_corrections=job.has_frames)
        if self.before is not None:
            return split_again(self.before.split, clips, job.trained_on)
        sample = [(frame.recording, frame.frame_index) for frame in job.edits.sample]
        clips = [
            with_fields(clip, is_sampled=any(clip.stretch.holds(*frame) for frame in sample))
            for clip in clips
        ]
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
        return self._sets(self.split.training, TRAINING_SIZE, count, self.baseline_fuses)

    @cached_property
    def tuning(self) -> tuple[tasks.SceneSet, ...]:
        return self._sets(self.split.tuning, HELD_OUT_SIZE, HELD_OUT_CROPS_A_CLIP)

    @cached_property
    def proof(self) -> tuple[tasks.SceneSet, ...]:
        return self._sets(self.split.proof, HELD_OUT_SIZE, HELD_OUT_CROPS_A_CLIP)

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
    def prove_on_sample(self) -> tasks.ProveTask | None:
        tested = [part.stretch for part in self.split.proof]
        sample = tuple(
            frame
            for frame in self._job.edits.sample
            if frame.labels and any(s.holds(frame.recording, frame.frame_index) for s in tested)
        )
        return replace(self.prove, sample=sample) if sample else None

    def _lesson(self, teacher: Lineage, settings: Training) -> tasks.Lesson:
        """An earlier student moves half as far, since the footage that taught it may be gone."""
        if teacher.is_student:
            settings = replace(settings, teacher_share=(1 + settings.teacher_share) / 2)
        return tasks.Lesson(teacher.model, self.training, self.tuning, settings)

    def _sets(
        self,
        parts: Sequence[Part],
        size: tuple[int, int],
        count: int,
        other_fuses: Sequence[tasks.FuseTask] = (),
    ) -> tuple[tasks.SceneSet, ...]:
        """Without the frames, corrected labels make do with the crops that were cut before."""
        job, fuses, sets = self._job, self.fuses | {f.stretch: f for f in other_fuses}, []
        for part in parts:
            labels = replace(self.labels.sets[part.stretch], fuse=fuses[part.stretch])
            cut_for = tasks.LabelSet(labels.fuse, labels.corrected if job.has_frames else "")
            crop = tasks.CropTask(cut_for, size, count, job.recipe.sampling.deploy_size)
            sets.append(tasks.SceneSet(crop, labels, part.excused_track_ids))
        return tuple(sets)
