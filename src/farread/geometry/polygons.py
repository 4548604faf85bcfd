"""Core polygons (Definition 1 of the paper), and the homography between two of them.

A mask has no points that correspond from frame to frame. The corners of its core polygon do,
because the polygon's edges always face the same ways.
"""

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.quads import areas, is_convex, rectangle

TURN_STEP = np.pi / 30
RANSAC_PX = 3.0
MAX_AREA_RATIO = 4
"""A homography that changes the quad's area more than this in one step is not believed."""


def convex_hull(mask: Image) -> Floats | None:
    """Corners (count, 2) around the whole area of the mask's pixels, or None for an empty mask.

    Pixels are squares here, so even one pixel or a line has an area.
    """
    contours, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if not contours:
        return None
    corners = np.concatenate(contours) + rectangle(0, 0, 1, 1)
    return cv2.convexHull(corners.reshape(-1, 2).astype(np.float32))[:, 0].astype(np.float64)


def core_polygon(hull: Floats, edges: int, turn: float | Floats = 0) -> Floats:
    """The corners (..., edges, 2) of the polygon whose edge `k` touches the hull and faces the
    angle `turn + 2πk / edges`. Where an edge only grazes a corner, its two ends coincide.
    """
    step = 2 * np.pi / edges
    angles = np.add.outer(turn, step * np.arange(edges))
    normals = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    reaches = (normals @ hull.T).max(-1)
    along = (np.roll(reaches, -1, axis=-1) - reaches * np.cos(step)) / np.sin(step)
    return np.asarray(
        reaches[..., None] * normals + along[..., None] * normals[..., ::-1] * (-1, 1)
    )


def tightest_turn(hull: Floats, edges: int) -> float:
    """The turn that gives the core polygon of least area. A track keeps its first frame's."""
    turns = np.arange(0, 2 * np.pi / edges, TURN_STEP)
    x, y = core_polygon(hull, edges, turns).T
    return float(turns[(x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)).sum(0).argmin()])


def carry(quad: Quad, source: Floats, target: Floats, *, ransac: bool = True) -> Quad | None:
    """Move a quad by the homography from `source` to `target`. None if that is degenerate."""
    matrix, _ = cv2.findHomography(source, target, cv2.RANSAC if ransac else 0, RANSAC_PX)
    if matrix is None:
        return None
    lifted = np.column_stack([quad, np.ones(4)]) @ matrix.T
    if not ((lifted[:, 2] > 0).all() or (lifted[:, 2] < 0).all()):
        return None  # the horizon runs through the quad
    moved = (lifted[:, :2] / lifted[:, 2:]).astype(np.float32)
    before, after = areas(np.stack([quad, moved]))
    is_plausible = before / MAX_AREA_RATIO <= after <= before * MAX_AREA_RATIO
    return moved if is_plausible and is_convex(moved) else None
