"""For trainers that know no ignore regions, and would take their text for background."""

from collections.abc import Iterable

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.geometry.quads import grow

MARGIN_PX = 1


def blank_out(image: Image, ignored: Iterable[Quad], words: Iterable[Quad]) -> Image:
    """The picture with each ignore region filled in from its surroundings. Words are spared."""
    mask = np.zeros(image.shape[:2], np.uint8)
    for quads, shade in ((ignored, 255), (words, 0)):
        for quad in quads:
            cv2.fillConvexPoly(mask, grow(quad, MARGIN_PX).round().astype(np.int32), shade)
    return np.asarray(cv2.inpaint(image, mask, 1, cv2.INPAINT_TELEA))
