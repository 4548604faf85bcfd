"""A detector and a reader at work together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from farread.arrays import Image
from farread.errors import InputError
from farread.geometry.quads import rectify, sides_px
from farread.models.protocols import Detection, Detector, Reader
from farread.models.settings import STOCK

VERTICAL_ASPECT = 1.5
"""A box this much taller than wide holds text that runs downward."""

MAX_SCALE = 8
MAX_SCALED_PIXELS = 2**28


@dataclass(frozen=True)
class Spotter:
    detector: Detector
    reader: Reader

    def __call__(
        self, image: Image, *, scale: float = 1, min_score: float = STOCK.min_score
    ) -> list[Detection]:
        """Find and read the text in a BGR picture, best first.

        `scale` resizes the picture for the detector. Quads are always in the picture's own pixels.
        """
        check_options(scale, min_score)
        is_picture = isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.size
        if not is_picture or image.shape[2:] != (3,):
            raise InputError("a picture must be a uint8 array of shape (height, width, 3), in BGR")
        size = np.array(image.shape[1::-1], np.float32)
        scaled_size = np.maximum(np.round(size * scale), 1)
        if scale > 1 and scaled_size.prod() > MAX_SCALED_PIXELS:
            raise InputError(f"a scale of {scale} makes over {MAX_SCALED_PIXELS:,} pixels")
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(image, scaled_size.astype(int).tolist(), interpolation=method)
        found = self.detector.detect(scaled, min_score)
        boxes = [replace(one, quad=one.quad * (size / scaled_size)) for one in found]
        return read_boxes(self.reader, image, boxes)


def read_boxes(reader: Reader, image: Image, detections: Sequence[Detection]) -> list[Detection]:
    """The same detections, with their text."""
    quads = []
    for detection in detections:
        width, height = sides_px(detection.quad)
        quads.append(np.roll(detection.quad, -int(height >= VERTICAL_ASPECT * width), axis=0))
    readings = reader.read([rectify(image, quad) for quad in quads])
    return [
        Detection(quad, detection.score, reading.text, reading.score)
        for quad, detection, reading in zip(quads, detections, readings, strict=True)
    ]


def check_options(scale: float, min_score: float) -> None:
    if not 0 < scale <= MAX_SCALE:
        raise InputError(f"the scale must be above 0 and at most {MAX_SCALE}, not {scale}")
    if not 0 <= min_score <= 1:
        raise InputError(f"the least score must be from 0 to 1, not {min_score}")
