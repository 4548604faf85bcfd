"""A few looks tell whether a clip is worth many."""

import bisect
from collections.abc import Sequence

import numpy as np

from farread.geometry.quads import height_px, overlaps, stack
from farread.labels import letters
from farread.models.protocols import Detection
from farread.models.settings import STOCK
from farread.video.index import Index

FULL_HD_PX = 1920
"""In a larger frame, text is legible from farther away and so for longer. Scouts thin out to match,
and keep to keyframes, since decoding up to any other costs as much as looking."""

MIN_SCOUTS = 3
"""Fewer can't tell what moves."""

WAKING_TEXT_SCORE = 0.85
"""More than a seed needs. At 0.7, fences and windows wake most clips of 4K footage."""

SAME_HEIGHT = 1.25


def scout_frames(index: Index, grid: range, seconds: float) -> list[int]:
    """Some of the frames of `grid`, or keyframes near them. None if it is too short to scout."""
    enlargement = max(max(index.size) / FULL_HD_PX, 1)
    step = min(round(index.frames_in(seconds * enlargement) / grid.step), len(grid) // MIN_SCOUTS)
    if step < 2:
        return []
    scouts = grid[step // 2 :: step]
    if enlargement == 1:
        return list(scouts)

    def nearest_keyframe(scout: int) -> int:
        bounds = max(scout - scouts.step // 2, grid.start), min(scout + scouts.step // 2, grid.stop)
        first, last = (bisect.bisect_left(index.keyframes, bound) for bound in bounds)
        return min(index.keyframes[first:last], key=lambda key: abs(key - scout), default=scout)

    return list(map(nearest_keyframe, scouts))


def shows_moving_text(scouts: Sequence[Sequence[Detection]]) -> bool:
    """A time stamp stays where it is, and so do the signs before a parked camera."""
    return any(
        sum(_is_there(one, others) for others in scouts) <= max(len(scouts) / 2, 2)
        for found in scouts
        for one in found
        if _may_be_text(one)
    )


def _may_be_text(found: Detection) -> bool:
    return found.score >= STOCK.min_score and (
        len(letters(found.text)) > 1 and found.text_score >= WAKING_TEXT_SCORE
    )


def _is_there(found: Detection, others: Sequence[Detection]) -> bool:
    growth = np.array([height_px(one.quad) for one in others]) / height_px(found.quad)
    shares = overlaps(found.quad[None], stack(one.quad for one in others))[0]
    return bool(((shares > 0.5) & (np.maximum(growth, 1 / growth) < SAME_HEIGHT)).any())
