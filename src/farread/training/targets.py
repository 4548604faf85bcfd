"""What the detector should output for a picture, and where that is known."""

from collections.abc import Iterable

import cv2
import numpy as np

from farread.arrays import Floats, Quad
from farread.geometry.kernels import kernel_of
from farread.geometry.quads import grow

MIN_KERNEL_PX = 3.6
"""Decoders drop kernels under 3 px. A taller floor makes the boxes of the farthest text looser."""

IGNORE_MARGIN_PX = 2


def draw_targets(
    size: tuple[int, int], words: Iterable[Quad], ignored: Iterable[Quad], unclip_ratio: float
) -> tuple[Floats, Floats]:
    """The kernel map and the loss weights for a picture of `size` (width, height), both 0 to 1."""
    kernels = np.zeros(size[::-1], np.float32)
    weights = np.ones(size[::-1], np.float32)
    for quad in ignored:
        np.minimum(weights, 1 - _coverage(grow(quad, IGNORE_MARGIN_PX), size), out=weights)
    for quad in words:
        kernel = kernel_of(quad, unclip_ratio, MIN_KERNEL_PX)
        np.maximum(kernels, _coverage(kernel, size), out=kernels)
    return kernels, np.maximum(weights, kernels)


def _coverage(quad: Quad, size: tuple[int, int]) -> Floats:
    """The share of each pixel inside the quad: a far kernel is too thin to round to whole rows."""
    share = np.zeros(size[::-1], np.float32)
    left, top = np.clip(np.floor(quad.min(0)), 0, size).astype(int)
    right, bottom = np.clip(np.ceil(quad.max(0)), 0, size).astype(int)
    if left < right and top < bottom:
        fine = np.zeros((4 * (bottom - top), 4 * (right - left)), np.uint8)
        corners = np.round(((quad - (left, top)) * 4 - 0.5) * 16).astype(np.int32)
        cv2.fillConvexPoly(fine, corners, 255, shift=4)
        coarse = cv2.resize(fine, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        share[top:bottom, left:right] = coarse / 255
    return share
