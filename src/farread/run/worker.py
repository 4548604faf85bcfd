"""Doing one task: load its inputs, call its stage, store the result."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar, assert_never

import numpy as np

from farread.detection import Look, detect_clip, read_predictions
from farread.evaluation.proof import Proof, prove
from farread.fusion import FUSIONS
from farread.labels import FrameLabels
from farread.models.bundle import is_bundle
from farread.models.engines.protocol import IN_BULK, ON_VIDEO
from farread.models.families import open_detector
from farread.models.pair import ModelPair
from farread.models.protocols import Detection
from farread.models.reader import OnnxReader
from farread.models.spotter import Spotter
from farread.run import tasks
from farread.run.edits import load_labels
from farread.run.job import model_key
from farread.run.scenes import load_held_out, load_sample, load_scenes
from farread.run.store import Store, digest, encode
from farread.sampling.crops import cut_crops
from farread.tracking.joining import JoinedClip, join_tracks
from farread.tracking.trackers import Trackers
from farread.tracking.tracks import Track, carry_clip, track_clip
from farread.training.teaching import Course, Trained, train_detector, train_reader
from farread.video.frames import Frames, Part
from farread.video.index import Index, build_index
from farread.video.links import find_link
from farread.video.sources import Source

T = TypeVar("T")


class Keep:
    """The models and frames of the last task, which the next one usually needs too."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def get(self, slot: str, name: Hashable, make: Callable[[], T]) -> T:
        if slot not in self._kept or self._kept[slot][0] != name:
            self._kept.pop(slot, None)  # first, so that two are never in memory
            self._kept[slot] = (name, make())
        value: T = self._kept[slot][1]
        return value

    def teacher(self, model: str, load: Callable[[], T]) -> T:
        """Each has a slot of its own, since jobs with different teachers take turns."""
        return self.get(model, None, load)

    def drop_frames(self) -> None:
        self._kept.pop("frames", None)


class Worker:
    def __init__(self, store: Store, find_source: Callable[[str], Source], keep: Keep) -> None:
        self._store, self._find_source, self._keep = store, find_source, keep
        self._read: list[Source] = []

    def do_chain(self, chain: Sequence[tasks.Task], on_progress: Callable[[float], None]) -> None:
        """`on_progress` gets how many more tasks are done, in fractions too."""
        told = 0.0

        def tell(whole: int, share: float) -> None:
            nonlocal told
            on_progress(whole + share - told)
            told = whole + share

        for number, task in enumerate(chain):
            self.do(task, partial(tell, number))
            tell(number, 1)

    def do(self, task: tasks.Task, on_progress: Callable[[float], None]) -> None:
        """`on_progress` gets the share that is done, from the tasks that take long."""
        result = self._result(task, on_progress)
        while self._read:
            self._read.pop().check_unchanged()
        self._store.write(task.key, encode(result))
        if isinstance(task, tasks.LessonTask):
            self._store.delete(task.state_key)

    def _result(self, task: tasks.Task, on_progress: Callable[[float], None]) -> object:
        load = self._store.load
        match task:
            case tasks.IndexTask(recording):
                return build_index(self._source(recording))
            case tasks.LinkTask(before, after):
                return find_link(self._open(before), self._open(after))
            case tasks.DetectTask():
                return self._detect(task, on_progress)
            case tasks.TrackTask(detect, tracking, neighbours, earlier_key):
                frames, looks = self._frames(detect, neighbours), load(detect.key, list[Look])
                earlier = load(earlier_key, list[Track]) if earlier_key else []
                tracker = Trackers(tracking)
                return track_clip(frames, detect.clip, looks, tracker, detect.settings, earlier)
            case tasks.CarryTask(tasks.TrackTask(detect, tracking, neighbours) as track):
                frames, found = self._frames(detect, neighbours), load(track.key, list[Track])
                return carry_clip(frames, detect.clip, found, Trackers(tracking))
            case tasks.JoinTask(tracks, starts):
                placed = list(zip(tracks, starts, strict=True))
                clips = [carry.track.detect.clip.shifted(start) for carry, start in placed]
                return join_tracks(clips, (self._tracks(*pair) for pair in placed))
            case tasks.FuseTask():
                return self._fuse(task)
            case tasks.CropTask(clip, size, count, deploy_size):
                frames, labels = self._frames(clip.fuse.detect), load_labels(self._store, clip)
                rng = np.random.default_rng(list(task.key.encode()))
                return cut_crops(frames, labels, size, count, rng, deploy_size)
            case tasks.TrainTask():
                return self._train(task, on_progress)
            case tasks.TrainReaderTask():
                return self._store_model(train_reader(self._course(task, on_progress)))
            case tasks.ProveTask():
                return self._prove(task)
            case _:
                assert_never(task)

    def _detect(self, task: tasks.DetectTask, on_progress: Callable[[float], None]) -> list[Look]:
        frames, keep, name = self._frames(task), self._keep, task.detector
        reader = keep.teacher(task.reader, lambda: OnnxReader(self._model(task.reader), ON_VIDEO))
        if isinstance(name, tasks.Saved):
            load = partial(
                self._store.load, model_key(name.digest), list[tuple[int, list[Detection]]]
            )
            saved = keep.get("predictions", name, lambda: dict(load()))
            return read_predictions(frames, task.clip, saved, reader, task.settings)
        kept = partial(keep.get, "student") if task.earlier_key else keep.teacher
        detector = kept(name, lambda: open_detector(self._model(name), ON_VIDEO))
        earlier = self._store.load(task.earlier_key, list[Look]) if task.earlier_key else []
        spotter = Spotter(detector, reader)
        return detect_clip(frames, task.clip, spotter, task.settings, on_progress, earlier)

    def _fuse(self, task: tasks.FuseTask) -> list[FrameLabels]:
        load_joined = partial(self._store.load, task.join_key, list[JoinedClip])
        joined = self._keep.get("joined", task.join_key, load_joined)
        tracks = [
            pair
            for number, shift, near in task.nearby
            for pair in zip(joined[number].identities, self._tracks(near, shift), strict=True)
        ]
        looks = self._store.load(task.detect.key, list[Look])
        return FUSIONS[task.method](task.detect.clip, looks, tracks)

    def _train(
        self, task: tasks.TrainTask, on_progress: Callable[[float], None]
    ) -> tasks.StoredStudent:
        store, earlier = self._store, None
        if task.earlier_key:
            stored = store.load(task.earlier_key, tasks.StoredStudent)
            weights = self._model(stored.model), self._model(stored.unblended)
            earlier = Trained(*weights, stored.losses, stored.tuning)

        def save_model(step: int, model: bytes) -> None:
            store.write(task.checkpoint_key(step, ".zip" if is_bundle(model) else ".onnx"), model)

        trained = train_detector(self._course(task, on_progress), earlier, save_model)
        model, unblended = map(self._store_model, (trained.detector, trained.unblended))
        return tasks.StoredStudent(model, unblended, trained.losses, trained.tuning)

    def _course(self, task: tasks.LessonTask, on_progress: Callable[[float], None]) -> Course:
        store, lesson, key = self._store, task.lesson, task.state_key
        return Course(
            self._model(lesson.teacher),
            load_scenes(store, lesson.training),
            load_held_out(store, lesson.tuning),
            lesson.settings,
            checkpoint=store.read(key) if store.has(key) else None,
            save=partial(store.write, key),
            on_step=lambda step: on_progress(step / lesson.settings.steps),
        )

    def _prove(self, task: tasks.ProveTask) -> Proof:
        pairs = (ModelPair(*map(self._model, names)) for names in (task.teacher, task.student))
        teacher, student = (pair.spotter(IN_BULK) for pair in pairs)
        if task.sample:
            return prove(teacher, student, load_sample(self._store, task.proof, task.sample))
        return prove(teacher, student, load_held_out(self._store, task.proof))

    def _tracks(self, carry: tasks.CarryTask, shift: int) -> list[Track]:
        return [track.shifted(shift) for track in self._store.load(carry.key, list[Track])]

    def _model(self, name: str) -> bytes:
        return self._store.read(model_key(name))

    def _store_model(self, model: bytes) -> str:
        self._store.write(model_key(name := digest(model)), model)
        return name

    def _frames(
        self, detect: tasks.DetectTask, neighbours: Sequence[tasks.Neighbour] = ()
    ) -> Frames:
        def make() -> Frames:
            parts = [Part(*self._open(one.recording), one.start) for one in neighbours]
            return Frames(*self._open(detect.recording), mask=mask, neighbours=parts)

        sources = tuple(map(self._source, [detect.recording, *(n.recording for n in neighbours)]))
        mask = detect.settings.mask
        return self._keep.get("frames", (sources, mask, tuple(neighbours)), make)

    def _source(self, recording: str) -> Source:
        self._read.append(source := self._find_source(recording))
        return source

    def _open(self, recording: str) -> tuple[Source, Index]:
        return self._source(recording), self._store.load(tasks.IndexTask(recording).key, Index)
