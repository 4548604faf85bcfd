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
    blanked = image.copy()
    # One patch at a time, since inpainting takes as long over the pixels that it leaves alone.
    for patch in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(patch)
        near = np.s_[max(top - 3, 0) : top + height + 3, max(left - 3, 0) : left + width + 3]
        blanked[near] = cv2.inpaint(blanked[near], mask[near], 1, cv2.INPAINT_TELEA)
    return blanked
