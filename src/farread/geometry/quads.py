"""Measuring, comparing and cutting out quads.

What runs for every label uses plain numbers, since on eight of them NumPy takes ten times as long.
"""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad, Quads

FAR_PX = 12
"""Text whose quad has a shorter short side than this is far."""


def rectangle(left: float, top: float, right: float, bottom: float) -> Quad:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def stack(quads: Iterable[Quad]) -> Quads:
    """Like `np.stack`, but no quads give shape (0, 4, 2)."""
    return np.array(list(quads), np.float32).reshape(-1, 4, 2)


def sides_px(quad: Quad) -> tuple[float, float]:
    """The mean length of the top and bottom sides, and that of the left and right ones."""
    a, b, c, d = quad.tolist()
    return (math.dist(a, b) + math.dist(d, c)) / 2, (math.dist(a, d) + math.dist(b, c)) / 2


def height_px(quad: Quad) -> float:
    """The short side of the least rectangle around the quad, whichever way the text runs."""
    return float(min(cv2.minAreaRect(quad.astype(np.float32, copy=False))[1]))


def is_convex(quad: Quad) -> bool:
    """And clockwise: false for a quad that is dented, twisted or mirrored."""
    ring = quad.tolist()
    turns = ((ring[n - 2], ring[n - 1], ring[n]) for n in range(4))
    return all((b[0] - a[0]) * (c[1] - b[1]) > (b[1] - a[1]) * (c[0] - b[0]) for a, b, c in turns)


def is_far(quad: Quad) -> bool:
    return height_px(quad) < FAR_PX


def clockwise(corners: Floats) -> Quad:
    """Order a convex quad's corners clockwise, with the side that best points right as the top."""
    around = corners - corners.mean(0)
    ring = corners[np.argsort(np.arctan2(around[:, 1], around[:, 0]))]
    sides = np.roll(ring, -1, axis=0) - ring
    top = np.argmin(np.abs(np.arctan2(sides[:, 1], sides[:, 0])))
    return np.roll(ring, -top, axis=0).astype(np.float32)


def grow(quad: Quad, margin_px: float, end_margin_px: float | None = None) -> Quad:
    """Move the top and bottom out by `margin_px`, and the ends by the same or by `end_margin_px`.

    A negative margin moves them in.
    """
    width, height = sides_px(quad)
    ends = (margin_px if end_margin_px is None else end_margin_px) / max(width, 1e-6)
    edges = margin_px / max(height, 1e-6)
    own, beside = (1 + ends) * (1 + edges), -ends * (1 + edges)
    opposite, below = ends * edges, -(1 + ends) * edges
    weights = [
        [own, beside, opposite, below],
        [beside, own, below, opposite],
        [opposite, below, own, beside],
        [below, opposite, beside, own],
    ]
    return np.asarray(np.dot(weights, quad), np.float32)


def squared(quad: Quad) -> Quad:
    """The rectangle with the quad's centre, direction, length and area."""
    across = (quad[1] + quad[2] - quad[0] - quad[3]) / 2
    down = across[::-1] * (-1, 1) * areas(quad[None]) / (across @ across)
    return transform(rectangle(-0.5, -0.5, 0.5, 0.5), np.column_stack([across, down, quad.mean(0)]))


def transform(quad: Quad, matrix: Floats) -> Quad:
    """Apply an affine matrix of shape (2, 3)."""
    return np.asarray(quad @ matrix[:, :2].T + matrix[:, 2], np.float32)


def warp(image: Image, matrix: Floats, size: tuple[int, int], *, border: int) -> Image:
    """The picture that goes with `transform(quad, matrix)`, of `size` (width, height)."""
    centred = matrix.astype(np.float64)
    # OpenCV puts whole coordinates on pixel centres, and quads put them on pixel corners.
    centred[:, 2] += centred[:, :2].sum(1) / 2 - 0.5
    return cv2.warpAffine(image, centred, size, flags=cv2.INTER_LINEAR, borderMode=border)


def is_inside(quad: Quad, width: int, height: int, margin_px: float = 0) -> bool:
    """Whether the whole quad lies in a picture of that size, at least `margin_px` from its edge."""
    return bool(((quad >= margin_px) & (quad <= (width - margin_px, height - margin_px))).all())


def touches(quad: Quad, width: int, height: int) -> bool:
    """Whether the quad's bounding box reaches into a picture of that size."""
    xs, ys = quad.T.tolist()
    return bool(max(xs) > 0 and max(ys) > 0 and min(xs) < width and min(ys) < height)


def window_of(quad: Quad, width: int, height: int) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the pixels that it touches in a picture of that size."""
    xs, ys = quad.T.tolist()
    left, top = max(math.floor(min(xs)), 0), max(math.floor(min(ys)), 0)
    return left, top, min(math.ceil(max(xs)), width), min(math.ceil(max(ys)), height)


def areas(quads: Quads) -> Floats:
    first, second = quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]
    return np.asarray(np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2)


def intersections(a: Quads, b: Quads) -> Floats:
    """The area that each convex quad of `a` shares with each of `b`: (len(a), len(b))."""
    shared = np.zeros((len(a), len(b)))
    near = ((a.min(1)[:, None] < b.max(1)) & (b.min(1) < a.max(1)[:, None])).all(2)
    for i, j in zip(*np.nonzero(near), strict=True):
        shared[i, j] = cv2.intersectConvexConvex(a[i], b[j])[0]
    return np.asarray(np.clip(shared, 0, np.minimum(areas(a)[:, None], areas(b))))


def ious(a: Quads, b: Quads) -> Floats:
    """Intersection over union of every pair: (len(a), len(b))."""
    shared = intersections(a, b)
    return np.asarray(shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-6))


def overlaps(a: Quads, b: Quads) -> Floats:
    """The share of the smaller quad that lies in the other, for every pair: (len(a), len(b))."""
    smaller = np.minimum(areas(a)[:, None], areas(b))
    return np.asarray(intersections(a, b) / np.maximum(smaller, 1e-6))


def rectify(image: Image, quad: Quad) -> Image:
    """Cut a quad out as an upright picture at its own resolution."""
    width, height = (max(round(side), 1) for side in sides_px(quad))
    matrix = cv2.getPerspectiveTransform(quad - 0.5, rectangle(0, 0, width, height) - 0.5)
    return cv2.warpPerspective(
        image, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
