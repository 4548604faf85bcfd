"""Made-up words, as ink and on signs."""

import functools
import string
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from farread.arrays import Floats, Image, Quad
from farread.geometry.quads import rectangle

Font: TypeAlias = ImageFont.FreeTypeFont | ImageFont.ImageFont

FONT_PX = 48
ALPHABET = string.digits + string.ascii_letters + "&'-./:!$%"
BOX_MARGIN = 0.18
"""A word's box stands off from its ink by this share of the ink's height, as PP-OCR's boxes do."""

_FACES = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-BoldOblique", "DejaVuSansMono-Bold"),
    *("DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"),
    "cmss10",
)


@dataclass(frozen=True)
class Word:
    text: str
    quad: Quad


@dataclass(frozen=True)
class Sign:
    image: Image
    words: tuple[Word, ...]


def default_font() -> Font:
    """The font inside Pillow, which is the same on every machine."""
    return ImageFont.load_default(FONT_PX)


@functools.cache
def varied_fonts() -> list[Font]:
    """That one and some inside Matplotlib."""
    import matplotlib

    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return [default_font(), *(ImageFont.truetype(folder / f"{n}.ttf", FONT_PX) for n in _FACES)]


def random_text(rng: np.random.Generator) -> str:
    """Something that a sign might say: mostly syllables, sometimes a number or a code."""

    def pick(letters: str, count: int) -> str:
        return "".join(letters[i] for i in rng.integers(len(letters), size=count))

    kind = rng.random()
    if kind < 0.1:
        return pick(string.digits * 3 + "-./:$%", int(rng.integers(2, 9)))
    if kind < 0.2:
        return pick(ALPHABET + string.ascii_uppercase, int(rng.integers(3, 9)))
    syllables = (
        pick("bccddfghhjkllmmnnppqrrrssstttvwxyz", 1 + (rng.random() < 0.3))
        + pick("aaeeeiioouy", 1 + (rng.random() < 0.15))
        for _ in range(6)
    )
    start = int(rng.integers(2))
    text = "".join(syllables)[start : start + int(rng.integers(3, 9))]
    return (text.upper(), text.upper(), text.title(), text.title(), text)[rng.integers(5)]


def draw_ink(text: str, font: Font, rng: np.random.Generator) -> Image:
    """The text's coverage as a grey picture cut to the ink, in a random weight and spacing."""
    spacing_px = rng.choice([0, 0, 1, 2, 6])
    canvas = Pillow.new("L", (2 * FONT_PX * (len(text) + 1), 2 * FONT_PX))
    draw, x = ImageDraw.Draw(canvas), FONT_PX / 2
    for piece in text if spacing_px else [text]:
        draw.text((x, FONT_PX / 4), piece, 255, font)
        x += font.getlength(piece) + spacing_px
    bolder_px = int(rng.choice([1, 1, 2, 3]))
    ink = cv2.dilate(np.asarray(canvas), np.ones((bolder_px, bolder_px), np.uint8))
    left, top, width, height = cv2.boundingRect(ink)
    tight = ink[top : top + height, left : left + width]
    return cv2.resize(tight, (max(round(width * rng.uniform(0.7, 1.15)), 1), height))


def random_colour(rng: np.random.Generator) -> Floats:
    """BGR, more often dull than vivid, as a street is."""
    grey = rng.uniform(0, 255)
    return np.asarray(grey + (rng.uniform(0, 255, 3) - grey) * rng.random())


def contrasting_colour(ground: Floats, rng: np.random.Generator, least: float = 60) -> Floats:
    while abs((colour := random_colour(rng)).mean() - ground.mean()) < least:
        pass
    return colour


def paint(image: Image, coverage: Image, colour: Floats | Image) -> None:
    """Blend a colour or a picture into `image`, as much as the grey `coverage` says."""
    share = coverage.astype(np.float32) / 255
    over = np.full_like(image, colour)
    image[:] = cv2.blendLinear(over, image, share, 1 - share)


def draw_sign(lines: list[tuple[str, Image]], rng: np.random.Generator, contrast: float) -> Sign:
    """A board with a line of text for each pair of text and ink."""
    border_px, gap_px = int(rng.integers(12, 44)), int(rng.integers(14, 36))
    width = max(ink.shape[1] for _, ink in lines) + 2 * border_px
    height = sum(len(ink) + gap_px for _, ink in lines) - gap_px + 2 * border_px
    ground = random_colour(rng)
    image = np.full((height, width, 3), ground, np.uint8)
    if rng.random() < 0.5:
        cv2.rectangle(image, (0, 0), (width - 1, height - 1), random_colour(rng).tolist(), 7)
    words, top = [], border_px
    for text, ink in lines:
        left = (width - ink.shape[1]) // 2
        right, bottom, margin = left + ink.shape[1], top + len(ink), BOX_MARGIN * len(ink)
        paint(image[top:bottom, left:right], ink, contrasting_colour(ground, rng, contrast))
        box = rectangle(left - margin, top - margin, right + margin, bottom + margin)
        words.append(Word(text, box))
        top = bottom + gap_px
    return Sign(image, tuple(words))
