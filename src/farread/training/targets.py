"""What the detector should output for a picture, and where that is known."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from farread.arrays import Floats, Quad
from farread.geometry.kernels import kernel_of
from farread.geometry.quads import grow, height_px

MIN_KERNEL_PX = 3.6
"""Decoders drop kernels under 3 px. A taller floor makes the boxes of the farthest text looser."""

IGNORE_MARGIN_PX = 2

NEIGHBOURHOOD_HEIGHTS = (2.5, 1)
NEIGHBOURHOOD_WEIGHT = 0.2
"""Above and below a word, and past its ends, background counts for less: that is where the rest
of its sign is, which may never have been legible. At full weight, far recall is a tenth lower."""


def draw_targets(
    size: tuple[int, int], words: Sequence[Quad], ignored: Sequence[Quad], unclip_ratio: float
) -> tuple[Floats, Floats]:
    """The kernel map and the loss weights for a picture of `size` (width, height), both 0 to 1."""

    def union(quads: Iterable[Quad]) -> Floats:
        covered = np.zeros(size[::-1], np.float32)
        for quad in quads:
            _cover(covered, quad)
        return covered

    around = union(grow(q, *np.multiply(NEIGHBOURHOOD_HEIGHTS, height_px(q))) for q in words)
    unknown = union(grow(quad, IGNORE_MARGIN_PX) for quad in ignored)
    background = np.minimum(1 - (1 - NEIGHBOURHOOD_WEIGHT) * around, 1 - unknown)
    kernels = union(kernel_of(quad, unclip_ratio, MIN_KERNEL_PX) for quad in words)
    # A word's whole box counts, even in an ignore region: its rim keeps close lines apart.
    return kernels, np.maximum(background, union(words))


def _cover(covered: Floats, quad: Quad) -> None:
    """Mark the share of each pixel inside the quad: a far kernel is too thin for whole rows."""
    left, top = np.clip(np.floor(quad.min(0)), 0, covered.shape[::-1]).astype(int)
    right, bottom = np.clip(np.ceil(quad.max(0)), 0, covered.shape[::-1]).astype(int)
    if left < right and top < bottom:
        fine = np.zeros((4 * (bottom - top), 4 * (right - left)), np.uint8)
        corners = np.round(((quad - (left, top)) * 4 - 0.5) * 16).astype(np.int32)
        cv2.fillConvexPoly(fine, corners, 255, shift=4)
        coarse = cv2.resize(fine, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        window = covered[top:bottom, left:right]
        np.maximum(window, coarse / np.float32(255), out=window)
