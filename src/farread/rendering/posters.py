"""Text unlike most far signs: crisp, large, in long lines, packed as on a page, or upright."""

import functools
import string

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.geometry.quads import rectangle, transform, warp
from farread.rendering.words import (
    contrasting_colour,
    draw_ink,
    paint,
    random_colour,
    random_text,
    varied_fonts,
)

INK_COUNT = 1200
LABEL_MARGIN = 0.08
"""A label stands off from its ink by this share of the ink's height."""

LAYOUTS = {"lines": 0.49, "page": 0.22, "turned": 0.11, "stacked": 0.12, "letter": 0.06}
"""Turned lines read up or down. Stacked ones have each letter below the last, as Chinese can."""


@functools.cache
def inks() -> list[tuple[str, Image]]:
    """Drawing letters is slow, so every picture takes its words from these."""
    rng, fonts = np.random.default_rng(0), varied_fonts()
    texts = (random_text(rng) for _ in range(INK_COUNT))
    return [(text, draw_ink(text, fonts[rng.integers(len(fonts))], rng)) for text in texts]


@functools.cache
def _letter_inks() -> list[Image]:
    rng, letters = np.random.default_rng(0), string.ascii_uppercase.replace("I", "") + "23456789"
    return [draw_ink(letter, font, rng) for font in varied_fonts() for letter in letters]


def draw_poster(picture: Image, height_px: float, rng: np.random.Generator) -> list[Quad]:
    """Draw lines about `height_px` high on `picture`, and give their labels."""
    size = (picture.shape[1], len(picture))
    layout = rng.choice(list(LAYOUTS), p=list(LAYOUTS.values()))
    is_page, is_upright = layout == "page", layout in ("turned", "stacked")
    if is_upright:
        height_px = min(height_px, size[1] / 3)
    lines, top = list[tuple[int, Image]](), 0
    while top < size[1] and len(lines) < (30 if is_page else rng.integers(1, 5)):
        height = max(round(height_px * (1 if is_page else np.exp(rng.normal(0, 0.25)))), 3)
        lines.append((top, _line(_pieces(layout, size[0] // (3 * height) + 1, rng), height)))
        if layout == "letter":
            top += height
            break
        top += height + max(round(height * rng.uniform(0.25, 0.8)), 2)
    border = round(height_px * rng.uniform(0.3, 1.5)) + 1
    width = max(line.shape[1] for _, line in lines)
    ink, quads = np.zeros((top + 2 * border, width + 2 * border), np.uint8), []
    for top, line in lines:
        x, y = border + (0 if is_page else (width - line.shape[1]) // 2), border + top
        right, bottom, margin = x + line.shape[1], y + len(line), LABEL_MARGIN * len(line)
        ink[y:bottom, x:right] = line
        quads.append(rectangle(x - margin, y - margin, right + margin, bottom + margin))

    linear = np.eye(2) + rng.normal(0, rng.choice((0.02, 0.12)), (2, 2))
    if is_upright:
        linear = linear @ ((0, -1), (1, 0)) * (1 if layout == "stacked" else rng.choice((1, -1)))
    middle = np.divide(ink.shape[::-1], 2)
    matrix = np.column_stack([linear, size * rng.uniform(0.35, 0.65, 2) - linear @ middle])
    ground = picture.mean((0, 1))
    board = warp(
        np.full_like(ink, rng.choice((255, 200))), matrix, size, border=cv2.BORDER_CONSTANT
    )
    if rng.random() < 0.7:
        ground = random_colour(rng)
    paint(picture, board, ground)
    coverage = warp(ink, matrix, size, border=cv2.BORDER_CONSTANT)
    paint(picture, coverage, contrasting_colour(ground, rng, least=50))
    return [transform(quad, matrix) for quad in quads]


def _pieces(layout: str, words_across: int, rng: np.random.Generator) -> list[Image]:
    """The inks of one line. Stacked letters lie on their sides until the whole line is turned."""
    if layout in ("stacked", "letter"):
        letters = _letter_inks()
        picks = rng.integers(len(letters), size=1 if layout == "letter" else rng.integers(2, 6))
        return [np.rot90(letters[n], int(layout == "stacked")).copy() for n in picks]
    count = words_across if layout == "page" else rng.choice((1, 1, 2, 3))
    return [inks()[n][1] for n in rng.integers(INK_COUNT, size=count)]


def _line(pieces: list[Image], height: int) -> Image:
    parts, gap = [], np.zeros((height, round(height * 0.35)), np.uint8)
    for ink in pieces:
        width = max(round(ink.shape[1] * height / len(ink)), 1)
        parts += [cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA), gap]
    return np.hstack(parts[:-1])
