"""Choosing a checkpoint and calibrating its scores, on footage of their own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from farread.arrays import Floats
from farread.evaluation.detection import Outcome, match
from farread.geometry.kernels import padded
from farread.hardware import in_lanes
from farread.labels import letters
from farread.models.detector import OnnxDetector, find_boxes
from farread.models.engines.protocol import IN_BULK
from farread.models.families import open_detector
from farread.models.protocols import Detection
from farread.models.reader import OnnxReader
from farread.models.settings import STOCK
from farread.models.spotter import read_boxes
from farread.sampling.scenes import Scene

SHIFTS = (0.0, -0.5, -1.0)
"""What may be added to the logits. Raising them adds false alarms that tuning can't see."""

SHIFT_COST = 0.04
"""Taken off the F-score for each unit of shift. Without it, the noise of a few clips decides."""

RECALL_WEIGHT = 1.5
"""The β of the F-score that is maximised. Above 1, since some "false" boxes are unlabelled text."""

NOISE = 0.03
"""A model that falls behind another by less than this, on so little footage, may be as good."""

MIN_WORDS = 30


@dataclass(frozen=True)
class Tuning:
    step: int
    shift: float
    progress: float | None
    """In F-score, over the round before. None if there was too little to tune on."""

    @property
    def has_gained(self) -> bool:
        return self.progress is None or self.progress > 0

    @property
    def has_lost(self) -> bool:
        return self.progress is not None and self.progress < -NOISE


def tune(candidates: Mapping[int, bytes], rival: bytes, scenes: Sequence[Scene]) -> Tuning:
    """The step's detector and the shift that do best at the stock thresholds.

    `rival` is the student of the round before, or the teacher.
    """
    if _count_words(scenes) < MIN_WORDS:
        return Tuning(max(candidates), 0.0, progress=None)
    scores = {
        (step, shift): score
        for step in sorted(candidates, reverse=True)
        for shift, score in _f_scores(candidates[step], SHIFTS, scenes).items()
    }
    best = max(scores, key=lambda key: scores[key] - SHIFT_COST * abs(key[1]))
    return Tuning(*best, scores[best] - _f_scores(rival, [0.0], scenes)[0.0])


def reads_worse(student: bytes, teacher: bytes, scenes: Sequence[Scene]) -> bool:
    """Whether the student reads clearly fewer of the scenes' labels."""
    if (count := _count_words(scenes)) < MIN_WORDS:
        return False

    def share_read(model: bytes) -> float:
        reader, right = OnnxReader(model), 0
        for scene in scenes:
            boxes = [Detection(padded(label.quad), 1) for label in scene.labels]
            pairs = zip(read_boxes(reader, scene.crop.image(), boxes), scene.labels, strict=True)
            right += sum(letters(found.text) == letters(label.text) for found, label in pairs)
        return right / count

    return share_read(student) < share_read(teacher) - NOISE


def _count_words(scenes: Sequence[Scene]) -> int:
    return sum(len(scene.labels) for scene in scenes)


def _f_scores(model: bytes, shifts: Sequence[float], scenes: Sequence[Scene]) -> dict[float, float]:
    """By shift. Only a PP-OCR style detector can have one."""
    detector = open_detector(model, IN_BULK)
    if not isinstance(detector, OnnxDetector):
        pictures = ((s, detector.detect(s.crop.image(), STOCK.min_score)) for s in scenes)
        return {0.0: _f_score(match(pictures))}
    found: dict[float, list[list[Detection]]] = {shift: [] for shift in shifts}
    for chances in in_lanes(detector.probabilities, (scene.crop.image() for scene in scenes)):
        for shift, boxes in found.items():
            boxes.append(find_boxes(_shifted(chances, shift), STOCK.min_score))
    return {shift: _f_score(match(zip(scenes, found[shift], strict=True))) for shift in shifts}


def _shifted(chances: Floats, shift: float) -> Floats:
    raised = chances * math.exp(shift)
    result: Floats = raised / (raised + 1 - chances)
    return result


def _f_score(outcome: Outcome) -> float:
    right, weight = sum(claim.is_right for claim in outcome.claims), RECALL_WEIGHT**2
    return (1 + weight) * right / max(weight * len(outcome.words) + len(outcome.claims), 1)
