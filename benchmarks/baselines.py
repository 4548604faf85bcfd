"""Trackers to compare with. Each takes pictures going away from a seed, the seed's first."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.polygons import carry
from farread.geometry.quads import transform
from farread.tracking.carriers.published import Mover

HULL_POINTS = 16


def lucas_kanade(images: Sequence[Image], quad: Quad) -> Iterator[tuple[Quad, float]]:
    """Pyramidal flow of a grid inside the quad, frame to frame, with a similarity fitted to it."""
    u, v = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 4)))
    before = cv2.cvtColor(images[0], cv2.COLOR_BGR2GRAY)
    for image in images[1:]:
        after = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        top, bottom = quad[0] + u * (quad[1] - quad[0]), quad[3] + u * (quad[2] - quad[3])
        points = (top + v * (bottom - top)).astype(np.float32)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), maxLevel=4)
        if (kept := found.ravel() == 1).sum() < 3:
            return
        matrix, _ = cv2.estimateAffinePartial2D(points[kept], moved[kept])
        if matrix is None:
            return
        quad, before = transform(quad, matrix), after
        yield quad, 1


def has_csrt() -> bool:
    """Only OpenCV's contrib builds have it."""
    return hasattr(cv2, "TrackerCSRT")


def csrt(images: Sequence[Image], quad: Quad) -> Iterator[tuple[Quad, float]]:
    """It tracks an upright box, so the quad is stretched as that box is."""
    tracker = vars(cv2)["TrackerCSRT"].create()
    first = cv2.boundingRect(quad)
    tracker.init(images[0], first)
    shares = (quad - first[:2]) / first[2:]
    for image in images[1:]:
        found, box = tracker.update(image)
        yield (box[:2] + shares * box[2:]).astype(np.float32) if found else quad, float(found)


def by_convex_hulls(*, ransac: bool) -> Mover:
    """The paper does not say how hulls correspond. Here: by evenly spaced points along them."""

    def spaced(hull: Floats) -> Floats:
        ring = np.roll(hull, -hull.sum(1).argmin(), axis=0)
        ring = np.vstack([ring, ring[0]])
        walked = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(ring, axis=0).T))])
        stops = np.linspace(0, walked[-1], HULL_POINTS, endpoint=False)
        return np.column_stack([np.interp(stops, walked, axis) for axis in ring.T])

    return lambda quad, a, b: carry(quad, spaced(a), spaced(b), ransac=ransac)
