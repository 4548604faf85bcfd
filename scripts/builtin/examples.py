"""Rendered near text for the built-in teacher to learn from."""

from collections import deque
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageFont

from farread.arrays import Floats, Image, Quad
from farread.geometry import quads
from farread.rendering import words
from farread.rendering.clutter import draw_clutter
from farread.training.targets import draw_targets
from farread.training.wear import degrade, relight

SCENE_PX = 224
BOX_HEIGHTS_PX = (14, 100)
STRIP_SIZE = (192, 48)


class Examples:
    """Drawing is slower than training, so inks and backdrops are reused and slowly replaced."""

    def __init__(self, font_files: list[Path], rng: np.random.Generator) -> None:
        self.rng = rng
        self.fonts: list[words.Font] = [ImageFont.truetype(f, words.FONT_PX) for f in font_files]
        self.fonts += [words.default_font()] * (1 + len(font_files) // 20)
        self.inks = deque((self._draw_line() for _ in range(2000)), maxlen=8000)
        self.backdrops = deque((draw_clutter(640, 640, rng) for _ in range(50)), maxlen=300)

    def scene(self) -> tuple[Image, Floats, Floats]:
        """A picture with up to three signs, its kernel map and its loss weights."""
        if self.rng.random() < 0.03:
            self.backdrops.append(draw_clutter(640, 640, self.rng))
        image, boxes = self._backdrop(SCENE_PX, SCENE_PX), list[Quad]()
        for _ in range(self.rng.integers(4)):
            sign = self._sign(int(self.rng.choice([1, 1, 2, 3])))
            height_px = np.exp(self.rng.uniform(*np.log(BOX_HEIGHTS_PX)))
            centre = self.rng.uniform(0.1, 0.9, 2) * SCENE_PX
            boxes += self._paste(sign, image, centre, height_px, avoid=boxes)
        targets = draw_targets((SCENE_PX, SCENE_PX), boxes, [])
        return self._wear(image), *targets

    def strip(self) -> tuple[Image, str]:
        """A word as a detector would cut it out, and its text. Some hold no text."""
        if self.rng.random() < 0.06:
            image, text = self._backdrop(*self.rng.integers((20, 14), (160, 48))), ""
        else:
            sign = self._sign(1)
            (word,) = sign.words
            height = quads.height_px(word.quad)
            box = quads.grow(word.quad, *self.rng.uniform(-0.1, 0.25, 2) * height)
            box += self.rng.normal(0, 0.05 * height, (4, 2)).astype(np.float32)
            shrink = min(self.rng.uniform(BOX_HEIGHTS_PX[0], 48) / height, 1)
            cut = quads.rectify(sign.image, box)
            image = cv2.resize(cut, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            text = word.text
        width = min(round(STRIP_SIZE[1] * image.shape[1] / len(image)), STRIP_SIZE[0])
        strip = np.full((*STRIP_SIZE[::-1], 3), 128, np.uint8)
        strip[:, :width] = cv2.resize(self._wear(image), (width, STRIP_SIZE[1]))
        return strip, text

    def _draw_line(self) -> tuple[str, Image]:
        text = words.random_text(self.rng)
        if self.rng.random() < 0.2:
            text = f"{text[:5]} {words.random_text(self.rng)[:5]}"
        return text, words.draw_ink(text, self.fonts[self.rng.integers(len(self.fonts))], self.rng)

    def _sign(self, lines: int) -> words.Sign:
        if self.rng.random() < 0.15:
            self.inks.append(self._draw_line())
        chosen = [self.inks[i] for i in self.rng.integers(len(self.inks), size=lines)]
        return words.draw_sign(chosen, self.rng, contrast=45)

    def _backdrop(self, width: int, height: int) -> Image:
        backdrop = self.backdrops[self.rng.integers(len(self.backdrops))]
        x, y = self.rng.integers((640 - width, 640 - height))
        return backdrop[y : y + height, x : x + width, self.rng.permutation(3)].copy()

    def _paste(
        self, sign: words.Sign, image: Image, centre: Floats, height_px: float, avoid: list[Quad]
    ) -> list[Quad]:
        scale = height_px / quads.height_px(sign.words[0].quad)
        small = cv2.resize(sign.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        height, width = small.shape[:2]
        linear = np.eye(2) + self.rng.normal(0, self.rng.choice([0.03, 0.12]), (2, 2))
        matrix = np.column_stack([linear, centre - linear @ (width / 2, height / 2)])
        outline = quads.transform(quads.rectangle(0, 0, width, height), matrix)
        if quads.intersections(outline[None], quads.stack(avoid)).any():
            return []
        size = (SCENE_PX, SCENE_PX)
        board = np.full((height, width), self.rng.choice([255, 255, 215]), np.uint8)
        coverage = quads.warp(board, matrix, size, border=cv2.BORDER_CONSTANT)
        words.paint(image, coverage, quads.warp(small, matrix, size, border=cv2.BORDER_REPLICATE))
        return [quads.transform(word.quad * scale, matrix) for word in sign.words]

    def _wear(self, image: Image) -> Image:
        return degrade(relight(image, self.rng), self.rng, max_blur_px=1.3)
