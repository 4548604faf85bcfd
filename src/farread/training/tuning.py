"""Choosing a checkpoint and calibrating its scores, on footage of their own."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from farread.arrays import Floats
from farread.evaluation.detection import Outcome, match
from farread.models.detector import OnnxDetector, find_boxes
from farread.models.settings import STOCK
from farread.sampling.scenes import Scene

SHIFTS = (0.0, 0.5, -0.5, -1.0)
"""What may be added to the logits. The first is used where there is nothing to tune on.

More than 0.5 adds false alarms in scenes that tuning does not see.
"""

RECALL_WEIGHT = 1.5
"""The β of the F-score that is maximised. Above 1, since some "false" boxes are unlabelled text."""

SHIFT_COST = 0.04
"""Taken off the F-score for each unit of shift. Without it, the noise of a few clips decides."""

MIN_WORDS = 30


@dataclass(frozen=True)
class Tuning:
    step: int
    shift: float
    calibrated: bool
    """False if there was too little to tune on: then it is the last step, with a usual shift."""


def tune(
    candidates: Iterable[tuple[int, bytes]], scenes: Sequence[Scene], last_step: int
) -> Tuning:
    """The pair of a step's detector and a shift that does best at the stock thresholds."""
    if sum(len(scene.labels) for scene in scenes) < MIN_WORDS:
        return Tuning(last_step, SHIFTS[0], calibrated=False)
    merits = {}
    for step, model in candidates:
        detector = OnnxDetector(model)
        boxes = []
        for scene in scenes:
            chances = detector.probabilities(scene.crop.image())
            boxes.append(
                [find_boxes(_shifted(chances, shift), STOCK.min_score) for shift in SHIFTS]
            )
        for shift, found in zip(SHIFTS, zip(*boxes, strict=True), strict=True):
            outcome = match(zip(scenes, found, strict=True))
            merits[step, shift] = _f_score(outcome) - SHIFT_COST * abs(shift)
    return Tuning(*max(merits, key=merits.__getitem__), calibrated=True)


def _shifted(chances: Floats, shift: float) -> Floats:
    raised = chances * math.exp(shift)
    result: Floats = raised / (raised + 1 - chances)
    return result


def _f_score(outcome: Outcome) -> float:
    right = sum(word.score is not None for word in outcome.words)
    weight = RECALL_WEIGHT**2
    return (
        (1 + weight)
        * right
        / max(weight * len(outcome.words) + right + len(outcome.false_scores), 1)
    )
