"""Doing one task: load its inputs, call its stage, store the result."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, TypeVar, assert_never

import numpy as np

from farread.detection import Look, detect_clip
from farread.evaluation.proof import Proof, prove
from farread.fusion import fuse_as_published, fuse_clip
from farread.labels import FrameLabels
from farread.models.detector import OnnxDetector
from farread.models.spotter import Spotter
from farread.run import tasks
from farread.run.job import load_pair, model_key
from farread.run.store import Store, encode
from farread.sampling.crops import Crop, cut_crops
from farread.sampling.scenes import Scene, build_scenes
from farread.tracking.joining import JoinedClip, join_tracks
from farread.tracking.trackers import Trackers
from farread.tracking.tracks import Track, carry_clip, track_clip
from farread.training.student import Trained, train_detector
from farread.video.frames import Frames
from farread.video.index import Index, build_index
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

    def teacher(self, detector: str, reader: str, load: Callable[[], Spotter]) -> Spotter:
        """Each has a slot of its own, since jobs with different teachers take turns."""
        return self.get(f"{detector} {reader}", None, load)

    def drop_frames(self) -> None:
        self._kept.pop("frames", None)


class Worker:
    def __init__(self, store: Store, find_source: Callable[[str], Source], keep: Keep) -> None:
        self._store, self._find_source, self._keep = store, find_source, keep

    def do(self, task: tasks.Task, on_progress: Callable[[float], None]) -> None:
        """`on_progress` gets the share that is done, from the tasks that take long."""
        self._store.write(task.key, encode(self._result(task, on_progress)))
        if isinstance(task, tasks.TrainTask):
            self._store.delete(task.state_key)

    def _result(self, task: tasks.Task, on_progress: Callable[[float], None]) -> object:
        load = self._store.load
        match task:
            case tasks.IndexTask(recording):
                return build_index(self._find_source(recording))
            case tasks.DetectTask(recording, clip, detector, reader, settings):
                teacher = self._keep.teacher(
                    detector, reader, lambda: load_pair(self._store, detector, reader).spotter()
                )
                return detect_clip(self._frames(recording), clip, teacher, settings, on_progress)
            case tasks.TrackTask(detect, tracking):
                frames, looks = self._frames(detect.recording), load(detect.key, list[Look])
                return track_clip(frames, detect.clip, looks, Trackers(tracking), detect.settings)
            case tasks.CarryTask(tasks.TrackTask(detect, tracking) as track):
                frames, found = self._frames(detect.recording), load(track.key, list[Track])
                return carry_clip(frames, detect.clip, found, Trackers(tracking))
            case tasks.JoinTask(tracks):
                clips = [carry.track.detect.clip for carry in tracks]
                return join_tracks(clips, (load(carry.key, list[Track]) for carry in tracks))
            case tasks.FuseTask():
                return self._fuse(task)
            case tasks.CropTask(fuse, size, count):
                frames, labels = (
                    self._frames(fuse.detect.recording),
                    load(fuse.key, list[FrameLabels]),
                )
                return cut_crops(
                    frames, labels, size, count, np.random.default_rng(list(task.key.encode()))
                )
            case tasks.TrainTask():
                return self._train(task, on_progress)
            case tasks.ProveTask():
                return self._prove(task)
            case _:
                assert_never(task)

    def _fuse(self, task: tasks.FuseTask) -> list[FrameLabels]:
        load_joined = partial(self._store.load, task.join_key, list[JoinedClip])
        joined = self._keep.get("joined", task.join_key, load_joined)
        tracks = [
            pair
            for number, near in task.nearby
            for pair in zip(
                joined[number].identities, self._store.load(near.key, list[Track]), strict=True
            )
        ]
        fuse = fuse_as_published if task.as_published else fuse_clip
        return fuse(task.detect.clip, self._store.load(task.detect.key, list[Look]), tracks)

    def _train(self, task: tasks.TrainTask, on_progress: Callable[[float], None]) -> Trained:
        store, key = self._store, task.state_key
        return train_detector(
            store.read(model_key(task.detector)),
            [scene for scenes in task.training for scene in load_scenes(store, scenes)],
            load_held_out(store, task.tuning),
            task.settings,
            checkpoint=store.read(key) if store.has(key) else None,
            save=partial(store.write, key),
            save_model=lambda step, model: store.write(task.checkpoint_key(step), model),
            on_step=lambda step: on_progress(step / task.settings.steps),
        )

    def _prove(self, task: tasks.ProveTask) -> Proof:
        teacher = OnnxDetector(self._store.read(model_key(task.train.detector)))
        student = OnnxDetector(self._store.load(task.train.key, Trained).detector)
        return prove(teacher, student, load_held_out(self._store, task.proof))

    def _frames(self, recording: str) -> Frames:
        key, source = tasks.IndexTask(recording).key, self._find_source(recording)
        return self._keep.get(
            "frames", source, lambda: Frames(source, self._store.load(key, Index))
        )


def load_scenes(store: Store, scenes: tasks.SceneSet) -> list[Scene]:
    fuse = scenes.crop.fuse
    index = store.load(tasks.IndexTask(fuse.detect.recording).key, Index)
    crops, labels = store.load(scenes.crop.key, list[Crop]), store.load(fuse.key, list[FrameLabels])
    return build_scenes(fuse.detect.recording, index.frames_per_second, crops, labels)


def load_held_out(store: Store, sets: Iterable[tasks.SceneSet]) -> list[Scene]:
    return [
        scene.for_scoring(scenes.excused_track_ids)
        for scenes in sets
        for scene in load_scenes(store, scenes)
    ]
