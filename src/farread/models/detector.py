"""A PP-OCR style detector: a network marks the kernels of text, and each kernel becomes a box."""

import math

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.kernels import box_of
from farread.geometry.quads import clockwise, window_of
from farread.models.engines.choice import open_network
from farread.models.engines.protocol import SINGLY, Pace
from farread.models.protocols import Detection
from farread.models.settings import STOCK

STRIDE_PX = 32
"""The network takes only multiples of this."""

TILE_PX = 2560
TILE_HALO_PX = 128
"""Larger pictures go through in overlapping tiles: never resized, and in bounded memory."""

MIN_KERNEL_PX = 3


class OnnxDetector:
    def __init__(self, model: bytes, pace: Pace = SINGLY) -> None:
        self._network = open_network(model, pace, has_few_shapes=True)

    def detect(self, image: Image, min_score: float) -> list[Detection]:
        return find_boxes(self.probabilities(image), min_score)

    def probabilities(self, image: Image) -> Floats:
        """For each pixel, how likely it lies in a kernel: float32 (height, width)."""
        result = np.empty(image.shape[:2], np.float32)
        for rows, kept_rows in _tiles(image.shape[0]):
            for columns, kept_columns in _tiles(image.shape[1]):
                tile = self._run(image[rows, columns])
                result[rows, columns][kept_rows, kept_columns] = tile[kept_rows, kept_columns]
        return result

    def _run(self, image: Image) -> Floats:
        height, width = image.shape[:2]
        below, right = -height % STRIDE_PX, -width % STRIDE_PX
        padded = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
        output = self._network(STOCK.normalisation.apply(padded)[None])
        return output[0, 0, :height, :width]


def find_boxes(probabilities: Floats, min_score: float) -> list[Detection]:
    """The boxes in a probability map, best first."""
    # Contours run through pixel centres. Growing the mask right and down puts them on its edges.
    likely = (probabilities > STOCK.pixel_threshold).astype(np.uint8)
    marked = cv2.dilate(likely, np.ones((2, 2), np.uint8))
    found = []
    for contour in cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        bounds = cv2.minAreaRect(contour)
        if min(bounds[1]) < MIN_KERNEL_PX:
            continue
        kernel = clockwise(cv2.boxPoints(bounds))
        if (score := _mean_inside(probabilities, kernel)) >= min_score:
            box = np.clip(box_of(kernel, STOCK.unclip_ratio), 0, probabilities.shape[::-1])
            found.append(Detection(box.astype(np.float32), score))
    return sorted(found, key=lambda detection: -detection.score)


def _mean_inside(values: Floats, quad: Quad) -> float:
    left, top, right, bottom = window_of(quad, *values.shape[::-1])
    window = values[top : bottom + 1, left : right + 1]
    mask = np.zeros(window.shape, np.uint8)
    cv2.fillConvexPoly(mask, (quad - (left, top)).astype(np.int32), 1)
    return float(cv2.mean(window, mask)[0])


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Along one axis: each tile's pixels, and the part of the tile whose output is kept."""
    step = math.ceil(length / math.ceil(length / TILE_PX) / STRIDE_PX) * STRIDE_PX
    tiles = []
    for start in range(0, length, step):
        halo = min(start, TILE_HALO_PX)
        tiles.append((slice(start - halo, start + step + TILE_HALO_PX), slice(halo, halo + step)))
    return tiles
