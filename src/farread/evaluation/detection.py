"""Matching a detector's boxes to labels, and the figures that follow."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from farread.geometry.quads import FAR_PX, areas, height_px, intersections, ious, stack
from farread.labels import Truth, letters
from farread.models.protocols import Detection

MATCH_IOU = 0.3
"""A word 6 px high can't hold 0.5 against another habit of padding."""

STRICT_IOU = 0.5

FLOOR_PX = 4
"""Lower words are neither asked for nor held against anyone."""

EQUAL_PRECISION = 0.8
"""Models are compared at the lowest threshold that keeps this precision."""


@dataclass(frozen=True)
class Word:
    """One label, and how a detector did on it."""

    track: tuple[str, int]
    seconds: float
    height_px: float
    score: float | None
    """Of the box that found it."""
    reads_right: bool | None = False
    """Whether that box has its letters, case and punctuation aside. None if it has none to read."""
    frame_index: int = 0

    @property
    def is_far(self) -> bool:
        return self.height_px < FAR_PX

    def is_found(self, min_score: float) -> bool:
        return self.score is not None and self.score >= min_score

    def is_read(self, min_score: float) -> bool:
        return bool(self.reads_right) and self.is_found(min_score)


@dataclass(frozen=True)
class Claim:
    """One of a detector's boxes that is not excused."""

    score: float
    height_px: float
    is_right: bool


@dataclass(frozen=True)
class Figures:
    """A figure is None where there was nothing to measure it on."""

    far_recall: float | None
    near_recall: float | None
    precision: float | None
    delay_seconds: float | None
    """The mean time from a track's first label until it is found. A miss costs its whole life."""
    far_read: float | None
    near_read: float | None
    """The shares that are both found and read."""
    delay_frames: float | None


@dataclass(frozen=True)
class Outcome:
    words: tuple[Word, ...]
    claims: tuple[Claim, ...]

    @property
    def tracks(self) -> list[list[Word]]:
        """Each in the order of time."""
        tracks = defaultdict(list)
        for word in sorted(self.words, key=lambda word: word.seconds):
            tracks[word.track].append(word)
        return list(tracks.values())

    def figures(self, min_score: float) -> Figures:
        far, near = ([w for w in self.words if w.is_far == is_far] for is_far in (True, False))
        waits = [
            (track[0], next((word for word in track if word.is_found(min_score)), track[-1]))
            for track in self.tracks
        ]
        return Figures(
            mean(word.is_found(min_score) for word in far),
            mean(word.is_found(min_score) for word in near),
            mean(claim.is_right for claim in self.claims if claim.score >= min_score),
            mean(found.seconds - first.seconds for first, found in waits),
            share_read(far, min_score),
            share_read(near, min_score),
            mean(found.frame_index - first.frame_index for first, found in waits),
        )

    def least_score_for(self, precision: float) -> float:
        """The lowest threshold that keeps `precision`, or infinity if none does."""
        scores = np.sort([claim.score for claim in self.claims])
        right = np.sort([claim.score for claim in self.claims if claim.is_right])
        counts, right_counts = (len(s) - np.searchsorted(s, scores) for s in (scores, right))
        return float(scores[right_counts / counts >= precision].min(initial=np.inf))


def match(
    pictures: Iterable[tuple[Truth, Sequence[Detection]]], min_iou: float = MATCH_IOU
) -> Outcome:
    """Each box, best first, takes the free label that it fits best, is excused, or is false."""
    words, claims = [], []
    for truth, detections in pictures:
        found = sorted(detections, key=lambda detection: -detection.score)
        boxes = stack(detection.quad for detection in found)
        asked = [label for label in truth.labels if height_px(label.quad) >= FLOOR_PX]
        tiny = [label.quad for label in truth.labels if height_px(label.quad) < FLOOR_PX]
        unscored = stack([*truth.ignored, *tiny])
        mostly_inside = intersections(boxes, unscored) > areas(boxes)[:, None] / 2
        excuses = mostly_inside | (ious(boxes, unscored) > MATCH_IOU / 2)
        fits = ious(boxes, stack(label.quad for label in asked))
        finders: dict[int, Detection] = {}
        for detection, fit, excuse in zip(found, fits, excuses, strict=True):
            fit[list(finders)] = 0
            if is_right := bool(fit.max(initial=0) >= min_iou):
                finders[int(fit.argmax())] = detection
            if is_right or not excuse.any():
                claims.append(Claim(detection.score, height_px(detection.quad), is_right))
        for number, label in enumerate(asked):
            finder, wanted = finders.get(number), letters(label.text)
            words.append(
                Word(
                    (truth.recording, label.track_id),
                    truth.seconds,
                    height_px(label.quad),
                    None if finder is None else finder.score,
                    (finder is not None and letters(finder.text) == wanted) if label.text else None,
                    truth.frame_index,
                )
            )
    return Outcome(tuple(words), tuple(claims))


def share_read(words: Iterable[Word], min_score: float) -> float | None:
    return mean(word.is_read(min_score) for word in words if word.reads_right is not None)


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return float(np.mean(listed)) if listed else None
