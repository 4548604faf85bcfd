"""Pictures with no text, full of what gets mistaken for it: windows, railings, wires and leaves."""

import cv2
import numpy as np

from farread.arrays import Image
from farread.rendering.words import random_colour


def draw_clutter(width: int, height: int, rng: np.random.Generator) -> Image:
    image = np.full((height, width, 3), random_colour(rng), np.uint8)
    count = int(width * height / rng.uniform(700, 4000))
    # Sizes follow a power law, as in natural scenes, and the large shapes go behind.
    for size_px in np.sort(np.minimum(7 / rng.random(count) ** 0.75, 400))[::-1]:
        x, y = int(rng.integers(width)), int(rng.integers(height))
        shape = rng.choice(len(_SHAPES), p=(0.3, 0.2, 0.2, 0.15, 0.15))
        _SHAPES[shape](image, x, y, size_px, rng)
    shaded = image.astype(np.float32)
    for cell_px, strength in ((128, 25), (12, 10), (2, 8)):
        noise = rng.standard_normal((height // cell_px + 2, width // cell_px + 2), np.float32)
        shaded += cv2.resize(noise, (width, height))[..., None] * (strength * rng.random())
    return np.clip(shaded, 0, 255).astype(np.uint8)


def _block(image: Image, x: int, y: int, size_px: float, rng: np.random.Generator) -> None:
    tilt = rng.normal(0, rng.choice([1, 30]))
    corners = cv2.boxPoints(((x, y), tuple(size_px * rng.uniform(0.5, 3, 2)), tilt))
    cv2.fillConvexPoly(image, corners.astype(np.int32), random_colour(rng).tolist(), cv2.LINE_AA)


def _wheel(image: Image, x: int, y: int, size_px: float, rng: np.random.Generator) -> None:
    radii = (size_px * rng.uniform(0.3, 1, 2)).astype(int).tolist()
    colour, rim_px = random_colour(rng).tolist(), int(rng.choice([-1, -1, 2, 4]))
    cv2.ellipse(image, (x, y), radii, rng.uniform(0, 180), 0, 360, colour, rim_px, cv2.LINE_AA)


def _wire(image: Image, x: int, y: int, size_px: float, rng: np.random.Generator) -> None:
    steps = rng.normal(0, 2 * size_px, (rng.integers(2, 5), 2))
    path = (np.cumsum(steps, 0) + np.array([x, y])).astype(np.int32)
    colour = random_colour(rng).tolist()
    cv2.polylines(image, [path], False, colour, int(rng.integers(1, 5)), cv2.LINE_AA)


def _windows(image: Image, x: int, y: int, size_px: float, rng: np.random.Generator) -> None:
    pane = np.minimum(size_px * rng.uniform(0.15, 1.2, 2), 50)
    step, slope = pane * rng.uniform(1.2, 2.5, 2), rng.normal(0, 0.12)
    colour, rim_px = random_colour(rng), int(rng.choice([-1, -1, 1, 2]))
    for row, column in np.ndindex(int(rng.integers(1, 5)), int(rng.integers(3, 12))):
        corner = np.array([x + column * step[0], y + row * step[1] + column * step[0] * slope])
        start, end = corner.astype(int).tolist(), (corner + pane).astype(int).tolist()
        cv2.rectangle(image, start, end, (colour + rng.normal(0, 12)).tolist(), rim_px)


def _leaves(image: Image, x: int, y: int, size_px: float, rng: np.random.Generator) -> None:
    colour = random_colour(rng)
    for dx, dy, light in rng.standard_normal((int(min(size_px * 4, 300)), 3)):
        centre = (int(x + dx * size_px * 0.7), int(y + dy * size_px * 0.7))
        cv2.circle(image, centre, int(1 + abs(light) * 2), (colour + light * 40).tolist(), -1)


_SHAPES = (_block, _wheel, _wire, _windows, _leaves)
