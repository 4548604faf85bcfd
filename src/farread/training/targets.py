"""What the detector should output for a picture, and where that is known."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from farread.arrays import Floats, Quad
from farread.geometry.kernels import STOCK_UNCLIP_RATIO, kernel_of, padded
from farread.geometry.quads import grow, height_px, sides_px, window_of

MIN_KERNEL_PX = 3.0
"""Decoders drop thinner kernels. A taller floor makes the boxes of the farthest text too loose."""

PADDING_RAMP_PX = (9, 16)
"""Words are taught with no padding below the first height, and all of it above the second."""

USUAL_AREA_PX = 450
MIN_WORD_WEIGHT, MAX_WORD_WEIGHT = 0.6, 2.5
"""The fewer a word's pixels, the more each weighs, or near words would drown out far ones."""

RIM_PX = 2
IGNORE_MARGIN_PX = 2

NEIGHBOURHOOD_HEIGHTS = (2.5, 1)
NEIGHBOURHOOD_WEIGHT = 0.2
"""Above and below a word, and past its ends, background counts for less: that is where the rest
of its sign is, which may never have been legible. At full weight, far recall is a tenth lower."""


def box_to_teach(label: Quad) -> Quad:
    """Near words keep PP-OCR's padding. Far ones lose it, since their boxes spread anyway."""
    share = np.interp(height_px(label), PADDING_RAMP_PX, (0, 1))
    return np.asarray(label + (padded(label) - label) * share, np.float32)


def draw_targets(
    size: tuple[int, int], words: Sequence[Quad], ignored: Sequence[Quad], is_complete: bool = False
) -> tuple[Floats, Floats]:
    """The kernel map and the loss weights for a picture of `size` (width, height).

    `is_complete` says that all its text is labelled.
    """
    kernels, weights = np.zeros(size[::-1], np.float32), np.ones(size[::-1], np.float32)
    for quad in () if is_complete else words:
        margins = (heights * height_px(quad) for heights in NEIGHBOURHOOD_HEIGHTS)
        _fill(weights, grow(quad, *margins), NEIGHBOURHOOD_WEIGHT)
    for quad in ignored:
        _fill(weights, grow(quad, IGNORE_MARGIN_PX), 0)
    # A word and its rim count even in an ignore region: that keeps boxes tight and lines apart.
    for quad in words:
        weight = math.sqrt(USUAL_AREA_PX / max(math.prod(sides_px(quad)), 1))
        _fill(weights, grow(quad, RIM_PX), min(max(weight, MIN_WORD_WEIGHT), MAX_WORD_WEIGHT))
        _cover(kernels, kernel_of(quad, STOCK_UNCLIP_RATIO, MIN_KERNEL_PX))
    return kernels, weights


def _fill(weights: Floats, quad: Quad, weight: float) -> None:
    cv2.fillConvexPoly(weights, np.rint(quad - 0.5).astype(np.int32), weight)


def _cover(covered: Floats, quad: Quad) -> None:
    """Mark the share of each pixel inside the quad: a far kernel is too thin for whole rows."""
    left, top, right, bottom = window_of(quad, *covered.shape[::-1])
    if left < right and top < bottom:
        fine = np.zeros((4 * (bottom - top), 4 * (right - left)), np.uint8)
        corners = np.round(((quad - (left, top)) * 4 - 0.5) * 16).astype(np.int32)
        cv2.fillConvexPoly(fine, corners, 255, shift=4)
        coarse = cv2.resize(fine, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        window = covered[top:bottom, left:right]
        np.maximum(window, coarse / np.float32(255), out=window)
