"""Scoring files of labels or detections against files of true words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from farread.evaluation.detection import MATCH_IOU, STRICT_IOU, Outcome, match
from farread.formats.boxes import Boxes
from farread.geometry.quads import stack
from farread.labels import Label, Truth
from farread.models.protocols import Detection


@dataclass(frozen=True)
class LabelFigures:
    """Shares from 0 to 1, or None where there was nothing to measure."""

    far: float | None
    """Of the true far words, those that have a label."""
    near: float | None
    precision: float | None
    """Of the labels, those on a true word. One on a partly hidden word counts neither way."""
    far_at_05: float | None
    precision_at_05: float | None


def score_labels(clips: Sequence[tuple[Boxes, Boxes]]) -> LabelFigures:
    """From pairs of truth and labels."""
    loose, strict = (
        match_files(clips, iou).figures(float("-inf")) for iou in (MATCH_IOU, STRICT_IOU)
    )
    return LabelFigures(
        loose.far_recall, loose.near_recall, loose.precision, strict.far_recall, strict.precision
    )


def match_files(clips: Iterable[tuple[Boxes, Boxes]], min_iou: float) -> Outcome:
    """From pairs of truth and what was found. Files have no clock, so a frame counts a second."""
    pictures = []
    for number, (truth, ours) in enumerate(clips):
        ids: dict[str, int] = {}
        for index in sorted(truth.keys() | ours.keys()):
            boxes = truth.get(index, [])
            words = tuple(
                Label(b.quad, ids.setdefault(b.object_id, len(ids) + 1), b.text, "given", 1)
                for b in boxes
                if b.text is not None
            )
            ignored = stack(box.quad for box in boxes if box.text is None)
            found = [
                Detection(b.quad, b.score, b.text)
                for b in ours.get(index, [])
                if b.text is not None
            ]
            pictures.append((Truth(str(number), index, words, ignored, frame_index=index), found))
    return match(pictures, min_iou)
