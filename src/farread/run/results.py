"""Reading back what a run has made."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from farread.evaluation.proof import Verdict
from farread.geometry.quads import is_far
from farread.labels import FrameLabels
from farread.run.job import Job
from farread.run.plan import last_round
from farread.run.rounds import RecordingPlan
from farread.run.store import Store
from farread.run.tasks import IndexTask
from farread.video.index import Index


@dataclass(frozen=True)
class InputSummary:
    name: str
    frames: int
    tracks: int
    labels: int
    far_labels: int
    damage: str
    """Why the video broke off after `frames` frames, if it did."""


@dataclass(frozen=True)
class Result:
    """What `label`, `train` and `learn` return. After `label`, the last three are None."""

    run: Path
    inputs: tuple[InputSummary, ...]
    has_detector: bool
    """False where the teacher was saved predictions, so that there is nothing to train."""
    verdict: Verdict | None = None
    student: Path | None = None
    report: Path | None = None


def labels_of(store: Store, plan: RecordingPlan) -> Iterator[FrameLabels]:
    """Every frame of a recording, in order, with one clip in memory."""
    for fuse in plan.fuses:
        yield from store.load(fuse.key, list[FrameLabels])


def summarise_inputs(job: Job, store: Store) -> tuple[InputSummary, ...]:
    summaries, plans = [], last_round(job, store).recordings
    for name, entry in zip(job.names, job.inputs, strict=True):
        track_ids, count, far_count = set(), 0, 0
        for frame in labels_of(store, plans[entry.recording]):
            track_ids |= {label.track_id for label in frame.labels if label.track_id}
            count += len(frame.labels)
            far_count += sum(is_far(label.quad) for label in frame.labels)
        index = store.load(IndexTask(entry.recording).key, Index)
        summaries.append(
            InputSummary(name, index.frame_count, len(track_ids), count, far_count, index.damage)
        )
    return tuple(summaries)
