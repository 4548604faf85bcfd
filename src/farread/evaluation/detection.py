"""Matching a detector's boxes to labels, and the figures that follow."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from farread.geometry.quads import FAR_PX, areas, height_px, intersections, ious, stack
from farread.labels import Truth
from farread.models.protocols import Detection

MATCH_IOU = 0.3
"""A word 6 px high can't hold 0.5 against another habit of padding."""

FLOOR_PX = 4
"""Lower words are neither asked for nor held against anyone."""


@dataclass(frozen=True)
class Word:
    """One label, and how a detector did on it."""

    track: tuple[str, int]
    seconds: float
    height_px: float
    score: float | None
    """Of the box that found it."""

    @property
    def is_far(self) -> bool:
        return self.height_px < FAR_PX

    def is_found(self, min_score: float) -> bool:
        return self.score is not None and self.score >= min_score


@dataclass(frozen=True)
class Figures:
    """A figure is None where there was nothing to measure it on."""

    far_recall: float | None
    near_recall: float | None
    precision: float | None
    delay_seconds: float | None
    """The mean time from a track's first label until it is found. A miss costs its whole life."""


@dataclass(frozen=True)
class Outcome:
    words: tuple[Word, ...]
    false_scores: tuple[float, ...]

    def figures(self, min_score: float) -> Figures:
        false_count = sum(score >= min_score for score in self.false_scores)
        right_count = sum(word.is_found(min_score) for word in self.words)
        times, found_times = defaultdict(list), defaultdict(list)
        for word in self.words:
            times[word.track].append(word.seconds)
            if word.is_found(min_score):
                found_times[word.track].append(word.seconds)
        return Figures(
            _mean(word.is_found(min_score) for word in self.words if word.is_far),
            _mean(word.is_found(min_score) for word in self.words if not word.is_far),
            _mean([True] * right_count + [False] * false_count),
            _mean(min(found_times[t], default=max(times[t])) - min(times[t]) for t in times),
        )

    def least_score_for(self, precision: float) -> float:
        """The lowest threshold that keeps `precision`, or infinity if none does."""
        right = np.sort([word.score for word in self.words if word.score is not None])
        right_counts = len(right) - np.searchsorted(right, right)
        false_counts = len(self.false_scores) - np.searchsorted(np.sort(self.false_scores), right)
        return float(
            right[right_counts >= precision * (right_counts + false_counts)].min(initial=np.inf)
        )


def match(
    pictures: Iterable[tuple[Truth, Sequence[Detection]]], min_iou: float = MATCH_IOU
) -> Outcome:
    """Each box, best first, takes the free label that it fits best, is excused, or is false."""
    words, false_scores = [], []
    for truth, detections in pictures:
        found = sorted(detections, key=lambda detection: -detection.score)
        boxes = stack(detection.quad for detection in found)
        asked = [label for label in truth.labels if height_px(label.quad) >= FLOOR_PX]
        tiny = [label.quad for label in truth.labels if height_px(label.quad) < FLOOR_PX]
        unscored = stack([*truth.ignored, *tiny])
        mostly_inside = intersections(boxes, unscored) > areas(boxes)[:, None] / 2
        excuses = mostly_inside | (ious(boxes, unscored) > MATCH_IOU / 2)
        fits = ious(boxes, stack(label.quad for label in asked))
        scores: dict[int, float] = {}
        for detection, fit, excuse in zip(found, fits, excuses, strict=True):
            fit[list(scores)] = 0
            if fit.max(initial=0) >= min_iou:
                scores[int(fit.argmax())] = detection.score
            elif not excuse.any():
                false_scores.append(detection.score)
        words += [
            Word(
                (truth.recording, label.track_id),
                truth.seconds,
                height_px(label.quad),
                scores.get(n),
            )
            for n, label in enumerate(asked)
        ]
    return Outcome(tuple(words), tuple(false_scores))


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return float(np.mean(listed)) if listed else None
