"""Made-up characters of strokes in squares, which a reader takes for Chinese."""

import cv2
import numpy as np

from farread.arrays import Image

CELL_PX = 48
_HALVINGS = (
    ((0, 0, 1, 1),),
    ((0, 0, 0.38, 1), (0.45, 0, 1, 1)),
    ((0, 0, 1, 0.4), (0, 0.5, 1, 1)),
    ((0, 0, 0.35, 1), (0.42, 0, 1, 0.45), (0.42, 0.55, 1, 1)),
)
"""The parts of a character, each as its left, top, right and bottom in the cell."""


def draw_glyphs(count: int, rng: np.random.Generator) -> Image:
    """Their coverage, as a grey picture."""
    ink, stroke_px = np.zeros((CELL_PX, count * CELL_PX), np.uint8), int(rng.integers(2, 5))
    for cell in range(count):
        for bounds in _HALVINGS[rng.integers(len(_HALVINGS))]:
            low, high = np.reshape(bounds, (2, 2)) * (CELL_PX - 8) + (cell * CELL_PX + 4, 4)
            paths = [(low + (high - low) * path).astype(np.int32) for path in _strokes(rng)]
            cv2.polylines(ink, paths, False, 255, stroke_px, cv2.LINE_AA)
    return ink


def _strokes(rng: np.random.Generator) -> list[np.ndarray]:
    """Paths in a unit square."""
    rows = np.linspace(0, 1, rng.integers(3, 6))[1:-1] + rng.normal(0, 0.05)
    paths = [[(rng.choice((0, 0.15)), y), (rng.choice((1, 0.85)), y)] for y in rows]
    fork = rng.uniform(0.2, 0.6)
    parts = (
        [[(0, 1), (0, 0), (1, 0), (1, 1), (0, 1)]],
        [[(0.5, 0), (0.5, 1)]],
        [[(0.5, 0), (0.45, fork + 0.1), (0, 1)], [(0.5, fork), (1, 1)]],
        [[(0.3, 0), (0.3, 1)], [(0.7, 0), (0.7, 1)]],
    )
    for number in rng.choice(len(parts), rng.integers(1, 3), replace=False):
        paths += parts[number]
    return [np.array(path) for path in paths]
