"""A detector's results by text height, and its delay against its false alarms."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from farread.evaluation.detection import FLOOR_PX, Outcome, mean, share_read
from farread.geometry.quads import FAR_PX

Unit: TypeAlias = Literal["frames", "seconds"]

HEIGHT_EDGES_PX = (FLOOR_PX, 6, 8, 10, FAR_PX, 16, 24, math.inf)
MAX_CURVE_POINTS = 50


@dataclass(frozen=True)
class Band:
    """Words count by their own height, and boxes by theirs, padding included."""

    height: str
    words: int
    recall: float | None
    read: float | None
    boxes: int
    precision: float | None


@dataclass(frozen=True)
class Point:
    min_score: float
    false_alarm_rate: float
    """The share of the boxes that are wrong."""
    delay: float


def by_height(outcome: Outcome, min_score: float) -> list[Band]:
    kept, bands = [claim for claim in outcome.claims if claim.score >= min_score], []
    for low, high in itertools.pairwise(HEIGHT_EDGES_PX):
        words = [word for word in outcome.words if low <= word.height_px < high]
        claims = [claim for claim in kept if low <= max(claim.height_px, FLOOR_PX) < high]
        bands.append(
            Band(
                f"{low} px and up" if high == math.inf else f"{low} to {high} px",
                len(words),
                mean(word.is_found(min_score) for word in words),
                share_read(words, min_score),
                len(claims),
                mean(claim.is_right for claim in claims),
            )
        )
    return bands


def mean_delay(outcome: Outcome, min_score: float, unit: Unit, *, spotting: bool) -> float | None:
    """From a word's first label until it is found, or with `spotting` until it is also read.

    A miss costs the word's whole life. Only frames in which it is labelled count as `frames`.
    """
    delays: list[float] = []
    for track in outcome.tracks:
        if spotting and all(word.reads_right is None for word in track):
            continue
        hits = [w.is_read(min_score) if spotting else w.is_found(min_score) for w in track]
        first = [*hits, True].index(True)
        seconds = track[min(first, len(track) - 1)].seconds - track[0].seconds
        delays.append(first if unit == "frames" else seconds)
    return mean(delays)


def delay_curve(outcome: Outcome, unit: Unit, *, spotting: bool) -> list[Point]:
    """From the highest threshold down. With `spotting`, a box that is misread is wrong too."""
    scores = np.array([claim.score for claim in outcome.claims])
    if not len(scores) or mean_delay(outcome, 0, unit, spotting=spotting) is None:
        return []
    right = np.array(
        [w.score for w in outcome.words if w.score is not None and (w.reads_right or not spotting)]
    )
    thresholds = np.quantile(scores, np.linspace(0, 1, MAX_CURVE_POINTS), method="nearest")
    return [
        Point(
            score,
            float(1 - (right >= score).sum() / (scores >= score).sum()),
            mean_delay(outcome, score, unit, spotting=spotting) or 0.0,
        )
        for score in np.unique(thresholds)[::-1].tolist()
    ]
