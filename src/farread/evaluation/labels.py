"""Scoring exported labels against true words."""

from collections.abc import Sequence
from dataclasses import dataclass

from farread.evaluation.detection import MATCH_IOU, match
from farread.formats.icdar import Boxes
from farread.geometry.quads import stack
from farread.labels import Label, Truth
from farread.models.protocols import Detection

STRICT_IOU = 0.5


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
    pictures = []
    for number, (truth, ours) in enumerate(clips):
        for index in sorted(truth.keys() | ours.keys()):
            boxes = truth.get(index, [])
            words = tuple(Label(b.quad, 0, b.text, "given", 1) for b in boxes if b.text is not None)
            ignored = stack(box.quad for box in boxes if box.text is None)
            found = [Detection(b.quad, b.score) for b in ours.get(index, []) if b.text is not None]
            pictures.append((Truth(str(number), index, words, ignored), found))
    loose, strict = (match(pictures, iou).figures(float("-inf")) for iou in (MATCH_IOU, STRICT_IOU))
    return LabelFigures(
        loose.far_recall, loose.near_recall, loose.precision, strict.far_recall, strict.precision
    )
