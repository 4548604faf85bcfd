"""Reading back what a run has made."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from farread.evaluation.proof import Verdict
from farread.geometry.quads import is_far
from farread.labels import FrameLabels
from farread.run.edits import load_labels
from farread.run.job import Job, Skipped
from farread.run.plan import last_round
from farread.run.store import Store
from farread.run.tasks import IndexTask, LabelSet
from farread.video.index import Index


@dataclass(frozen=True)
class InputSummary:
    name: str
    frames: int
    seconds: float
    parked_seconds: float
    """Nothing moved in these, so they have no labels."""
    tracks: int
    labels: int
    far_labels: int
    damage: str
    """What is lost of it, if anything."""


@dataclass(frozen=True)
class Result:
    """What `label`, `train` and `learn` return. After `label`, the last three are None."""

    run: Path
    inputs: tuple[InputSummary, ...]
    skipped: tuple[Skipped, ...]
    has_detector: bool
    """False where the teacher was saved predictions, so that there is nothing to train."""
    verdict: Verdict | None = None
    student: Path | None = None
    report: Path | None = None


def labels_of(store: Store, clips: Iterable[LabelSet]) -> Iterator[FrameLabels]:
    """Every frame, in order, with one clip in memory."""
    for clip in clips:
        yield from load_labels(store, clip)


def summarise_inputs(job: Job, store: Store) -> tuple[InputSummary, ...]:
    summaries, clips = [], last_round(job, store).labels_by_recording
    for name, entry in zip(job.names, job.inputs, strict=True):
        track_ids, count, far_count = set(), 0, 0
        for frame in labels_of(store, clips[entry.recording]):
            track_ids |= {label.track_id for label in frame.labels if label.track_id}
            count += len(frame.labels)
            far_count += sum(is_far(label.quad) for label in frame.labels)
        index = store.load(IndexTask(entry.recording).key, Index)
        parked = sum(stop - start for start, stop in index.parked)
        times = index.frame_count / index.frames_per_second, parked / index.frames_per_second
        counts = len(track_ids), count, far_count
        summaries.append(InputSummary(name, index.frame_count, *times, *counts, index.damage))
    return tuple(summaries)
