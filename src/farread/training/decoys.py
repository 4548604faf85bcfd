"""Rows of things that are not letters, such as bottles, windows or pictograms.

Far text is a row of blobs too. Footage with few such rows teaches that every one is text, also up
close, where the teacher knew better. So these are drawn in as background, at near sizes only.
"""

import cv2
import numpy as np

from farread.arrays import Floats, Image
from farread.rendering.clutter import draw_clutter
from farread.rendering.words import random_colour

HEIGHTS_PX = (10, 48)
CLUTTER_SHARE = 0.25
_DRAWN_PX = 48


def draw_decoy(blank: Image, rng: np.random.Generator) -> Image:
    """A picture as large as `blank`, which has no text, made of its pieces and of shapes."""
    size = (blank.shape[1], len(blank))
    clutter = cv2.resize(
        draw_clutter(2 * size[0], 2 * size[1], rng), size, interpolation=cv2.INTER_AREA
    )
    if rng.random() < CLUTTER_SHARE:
        return clutter
    backdrop = clutter if rng.random() < 0.6 else blank
    height = round(np.exp(rng.uniform(*np.log(HEIGHTS_PX))))
    width, gap = round(height * rng.uniform(0.45, 1.3)), round(height * rng.uniform(0.05, 0.45))
    paper, ink = random_colour(rng), random_colour(rng)
    picture = cv2.resize(_piece_of(backdrop, rng), size)
    if rng.random() < 0.6:
        picture[:] = paper
    are_objects, are_alike = rng.random() < 0.5, rng.random() < 0.6
    thing = None
    left = int(rng.integers(max(size[0] // 3, 1)))
    top = int(rng.integers(max(size[1] - height, 1)))
    for row in range(rng.choice((1, 1, 2, 3))):
        for column in range(rng.integers(2, 9)):
            if thing is None or not are_alike:
                thing = _object(backdrop, rng) if are_objects else _pictogram(ink, rng)
            x, y = left + column * (width + gap), top + row * (height + 2 * gap) + rng.integers(2)
            window = picture[y : y + height, x : x + width]
            small = cv2.resize(thing, (width, height), interpolation=cv2.INTER_AREA)
            shown = small[: len(window), : window.shape[1]] * np.float32(rng.uniform(0.85, 1))
            window[:] = window + (shown[..., :3] - window) * shown[..., 3:] / 255
    return picture


def _object(backdrop: Image, rng: np.random.Generator) -> Image:
    """BGRA: a piece of the footage, cut square or round."""
    square = (_DRAWN_PX, _DRAWN_PX)
    outline = np.full(square, 255 * (rng.random() < 0.5), np.uint8)
    cv2.circle(outline, (_DRAWN_PX // 2,) * 2, _DRAWN_PX // 2, 255, -1)
    piece = cv2.resize(_piece_of(backdrop, rng), square)
    return np.dstack([cv2.convertScaleAbs(piece, alpha=rng.uniform(0.5, 2)), outline])


def _pictogram(ink: Floats, rng: np.random.Generator) -> Image:
    """BGRA. Its parts are solid, since thin strokes would look like some script's letters."""
    shape = np.zeros((_DRAWN_PX, _DRAWN_PX), np.uint8)
    for part in range(rng.integers(2, 6)):
        shade = 255 * int(part < 2 or rng.random() < 0.6)
        if rng.random() < 0.5:
            cv2.circle(shape, rng.integers(10, 38, 2).tolist(), int(rng.integers(5, 16)), shade, -1)
        else:
            cv2.fillConvexPoly(shape, cv2.convexHull(rng.integers(0, 48, (4, 2), np.int32)), shade)
    return np.dstack([np.full((*shape.shape, 3), ink, np.uint8), shape])


def _piece_of(image: Image, rng: np.random.Generator) -> Image:
    side = int(rng.integers(6, min(image.shape[:2]) + 1))
    top, left = rng.integers(np.subtract(image.shape[:2], side) + 1)
    return image[top : top + side, left : left + side]
