"""The tasks of a run. Each names all that its result depends on, so it is its own result's key."""

from typing import ClassVar, TypeAlias

import msgspec

from farread.recipe import Labelling, Tracking, Training
from farread.run.store import digest, encode
from farread.video.clips import Clip


class _Task(msgspec.Struct, frozen=True):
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


class TrackTask(_Task, frozen=True):
    folder, title = "tracks", "Tracking"
    detect: DetectTask
    settings: Tracking


class CarryTask(_Task, frozen=True):
    folder, title = "carried", "Carriers"
    track: TrackTask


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


class CropTask(_Task, frozen=True):
    folder, title = "crops", "Cutting crops"
    fuse: FuseTask
    size: tuple[int, int]
    count: int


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
    def checkpoint_key(self) -> str:
        return f"checkpoints/{digest(encode(self))}.safetensors"


class ProveTask(_Task, frozen=True):
    folder, title = "proofs", "Testing"
    train: TrainTask
    proof: tuple[SceneSet, ...]


Task: TypeAlias = (
    IndexTask
    | DetectTask
    | TrackTask
    | CarryTask
    | JoinTask
    | FuseTask
    | CropTask
    | TrainTask
    | ProveTask
)
