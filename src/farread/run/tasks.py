"""The tasks of a run. Each names all that its result depends on, so it is its own result's key."""

from typing import ClassVar, TypeAlias

import msgspec

from farread.recipe import Labelling, Tracking, Training
from farread.run.store import digest, encode
from farread.video.clips import Clip, Stretch

CHECKPOINTS = "checkpoints"


class _Task(msgspec.Struct, frozen=True, tag=True):
    folder: ClassVar[str]
    title: ClassVar[str]

    @property
    def key(self) -> str:
        return f"{self.folder}/{digest(encode(self))}.msgpack"


class IndexTask(_Task, frozen=True):
    folder, title = "index", "Indexing"
    recording: str


class DetectTask(_Task, frozen=True):
    folder, title = "detections", "Detecting"
    recording: str
    clip: Clip
    detector: str
    reader: str
    settings: Labelling

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.recording, self.clip.start, self.clip.stop)


class TrackTask(_Task, frozen=True):
    folder, title = "tracks", "Tracking"
    detect: DetectTask
    settings: Tracking

    @property
    def stretch(self) -> Stretch:
        return self.detect.stretch


class CarryTask(_Task, frozen=True):
    folder, title = "carried", "Carriers"
    track: TrackTask

    @property
    def stretch(self) -> Stretch:
        return self.track.stretch


class JoinTask(_Task, frozen=True):
    folder, title = "joins", "Joining tracks"
    tracks: tuple[CarryTask, ...]


class FuseTask(_Task, frozen=True):
    folder, title = "labels", "Labelling"
    join_key: str
    number: int
    """Of the clip, in its recording."""
    detect: DetectTask
    as_published: bool
    nearby: tuple[tuple[int, CarryTask], ...]
    """The clip and its neighbours, by number."""

    @property
    def stretch(self) -> Stretch:
        return self.detect.stretch


class CropTask(_Task, frozen=True):
    folder, title = "crops", "Cutting crops"
    fuse: FuseTask
    size: tuple[int, int]
    count: int

    @property
    def stretch(self) -> Stretch:
        return self.fuse.stretch


class SceneSet(msgspec.Struct, frozen=True):
    """One clip's crops and labels."""

    crop: CropTask
    excused_track_ids: frozenset[int]


class TrainTask(_Task, frozen=True):
    folder, title = "students", "Training"
    detector: str
    training: tuple[SceneSet, ...]
    tuning: tuple[SceneSet, ...]
    settings: Training

    @property
    def state_key(self) -> str:
        """What training resumes from. It is deleted once training is done."""
        return f"{CHECKPOINTS}/{digest(encode(self))}/state.safetensors"

    def checkpoint_key(self, step: int) -> str:
        return f"{CHECKPOINTS}/{digest(encode(self))}/step-{step}.onnx"


class ProveTask(_Task, frozen=True):
    folder, title = "proofs", "Testing"
    train: TrainTask
    proof: tuple[SceneSet, ...]


ClipTask: TypeAlias = DetectTask | TrackTask | CarryTask | FuseTask | CropTask
Task: TypeAlias = IndexTask | ClipTask | JoinTask | TrainTask | ProveTask
