"""The tasks of a run. Each names all that its result depends on, so it is its own result's key."""

from typing import ClassVar, Literal, TypeAlias

import msgspec

from farread.recipe import Labelling, Tracking, Training
from farread.run.job import SampledFrame
from farread.run.store import digest, encode
from farread.training.tuning import Tuning
from farread.video.clips import Clip, Stretch

CHECKPOINTS = "checkpoints"


class _Task(msgspec.Struct, frozen=True, tag=True):
    folder: ClassVar[str]
    doing: ClassVar[str]

    @property
    def key(self) -> str:
        return f"{self.folder}/{digest(encode(self))}.msgpack"

    @property
    def title(self) -> str:
        number = getattr(self, "round", 1)
        return self.doing if number == 1 else f"{self.doing} {number}"


class IndexTask(_Task, frozen=True):
    folder, doing = "index", "Indexing"
    recording: str


class LinkTask(_Task, frozen=True):
    folder, doing = "links", "Linking files"
    before: str
    after: str


class Neighbour(msgspec.Struct, frozen=True):
    """Another file of the take, and the frame index that its first frame has in this one."""

    recording: str
    start: int


class Saved(msgspec.Struct, frozen=True):
    """A recording's saved predictions, which are stored as a model is."""

    digest: str


class DetectTask(_Task, frozen=True):
    folder, doing = "detections", "Detecting"
    recording: str
    clip: Clip
    detector: str | Saved
    reader: str
    settings: Labelling
    round: int = 1
    earlier_key: str = ""
    """Of the same stage in the round before, here and in the other tasks."""

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.recording, self.clip.start, self.clip.stop)


class _AfterDetect(_Task, frozen=True):
    @property
    def _detect(self) -> DetectTask:
        raise NotImplementedError

    @property
    def stretch(self) -> Stretch:
        return self._detect.stretch

    @property
    def round(self) -> int:
        return self._detect.round


class TrackTask(_AfterDetect, frozen=True):
    folder, doing = "tracks", "Tracking"
    detect: DetectTask
    settings: Tracking
    neighbours: tuple[Neighbour, ...]
    earlier_key: str = ""

    @property
    def _detect(self) -> DetectTask:
        return self.detect


class CarryTask(_AfterDetect, frozen=True):
    folder, doing = "carried", "Carriers"
    track: TrackTask
    weights: str

    @property
    def _detect(self) -> DetectTask:
        return self.track.detect


class JoinTask(_Task, frozen=True):
    folder, doing = "joins", "Joining tracks"
    tracks: tuple[CarryTask, ...]
    starts: tuple[int, ...]
    """Where the file of each begins in the take."""

    @property
    def round(self) -> int:
        return max((carry.round for carry in self.tracks), default=1)


class FuseTask(_AfterDetect, frozen=True):
    folder, doing = "labels", "Labelling"
    join_key: str
    number: int
    """Of the clip, in its take."""
    detect: DetectTask
    method: Literal["default", "paper", "detected"]
    nearby: tuple[tuple[int, int, CarryTask], ...]
    """The clip and its neighbours: each one's number, and what to add to its frame indices."""

    @property
    def _detect(self) -> DetectTask:
        return self.detect


class LabelSet(msgspec.Struct, frozen=True):
    """One clip's labels, as people have left them."""

    fuse: FuseTask
    corrected: str = ""
    dropped_track_ids: frozenset[int] = frozenset()


class CropTask(_AfterDetect, frozen=True):
    folder, doing = "crops", "Cutting crops"
    labels: LabelSet
    size: tuple[int, int]
    count: int
    deploy_size: int

    @property
    def _detect(self) -> DetectTask:
        return self.labels.fuse.detect


class SceneSet(msgspec.Struct, frozen=True):
    """One clip's crops and labels."""

    crop: CropTask
    labels: LabelSet
    excused_track_ids: frozenset[int]


class Lesson(msgspec.Struct, frozen=True):
    teacher: str
    training: tuple[SceneSet, ...]
    tuning: tuple[SceneSet, ...]
    settings: Training


class _LessonTask(_Task, frozen=True):
    lesson: Lesson

    @property
    def state_key(self) -> str:
        """What training resumes from. It is deleted once training is done."""
        return f"{CHECKPOINTS}/{digest(encode(self))}/state.safetensors"


class TrainTask(_LessonTask, frozen=True):
    folder, doing = "students", "Training"
    round: int
    earlier_key: str

    def checkpoint_key(self, step: int, suffix: str) -> str:
        return f"{CHECKPOINTS}/{digest(encode(self))}/step-{step}{suffix}"


class StoredStudent(msgspec.Struct, frozen=True):
    """The result of a `TrainTask`. It names its weights by digest, so the planner can read it."""

    model: str
    unblended: str
    losses: tuple[float, ...]
    tuning: Tuning


class TrainReaderTask(_LessonTask, frozen=True):
    """Its result is the reader's digest."""

    folder, doing = "readers", "Training reader"


class ProveTask(_Task, frozen=True):
    folder, doing = "proofs", "Testing"
    teacher: tuple[str, str]
    student: tuple[str, str]
    """A detector and a reader."""
    proof: tuple[SceneSet, ...]
    sample: tuple[SampledFrame, ...] = ()
    """If there is one, its frames are scored in place of the crops of their clips."""


ClipTask: TypeAlias = DetectTask | TrackTask | CarryTask | FuseTask | CropTask
LessonTask: TypeAlias = TrainTask | TrainReaderTask
Task: TypeAlias = IndexTask | LinkTask | ClipTask | JoinTask | LessonTask | ProveTask
