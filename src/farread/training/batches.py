"""Making training batches from scenes."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from torch.utils.data import Dataset

from farread.arrays import Floats, Image, Quad
from farread.geometry.kernels import padded
from farread.geometry.quads import FAR_PX, height_px, touches, transform, warp
from farread.models.settings import PADDLEOCR, RAPIDOCR, STOCK
from farread.sampling.scenes import Scene
from farread.training.decoys import draw_decoy
from farread.training.targets import draw_targets
from farread.training.wear import degrade, relight

PICTURE_SIZE = (224, 160)
"""Each picture is a mosaic of four tiles, since one far word would leave most of it idle."""

BLANK_SHARE = 0.35
SHRUNK_SHARE = 0.25
"""Of the tiles, these many show any spot, and a nearer word shrunk to a far size."""

BLANK_SCALES = (0.5, 2.5)
DECOY_SHARE = 0.65
"""Of the tiles with no text, these many become decoys. Fewer give more false alarms elsewhere."""

FAR_WEIGHT = 3
"""How much more often a far label is picked than a near one of the same track."""

MIN_TAUGHT_PX = 4
"""Lower text is an ignore region: to call it text would teach that any smudge is."""

DECODED_CROPS = 2048


class Batches(Dataset[tuple[Floats, Floats, Floats]]):
    """Batch `step` depends only on the scenes, the seed and `step`, so training resumes exactly."""

    def __init__(self, scenes: Sequence[Scene], batch_size: int, seed: int) -> None:
        self._scenes, self._batch_size, self._seed = scenes, batch_size, seed
        self._image = lru_cache(DECODED_CROPS)(lambda number: scenes[number].crop.image())
        anchors = [
            (number, (scene.recording, label.track_id), label.quad)
            for number, scene in enumerate(scenes)
            for label in scene.labels
            if ((label.quad.mean(0) > 0) & (label.quad.mean(0) < scene.crop.size)).all()
        ]
        # A word that stays in view for long is still only one word.
        lengths = Counter(track for _, track, _ in anchors)
        heights = np.array([height_px(quad) for _, _, quad in anchors])
        weights = np.array([lengths[track] ** -0.5 for _, track, _ in anchors])
        self._anchors = [(number, quad) for number, _, quad in anchors]
        self._as_seen = np.cumsum(weights * np.where(heights < FAR_PX, FAR_WEIGHT, 1))
        self._to_shrink = np.cumsum(weights * np.where(heights < 3 * FAR_PX, 1, 0.2))

    def __getitem__(self, step: int) -> tuple[Floats, Floats, Floats]:
        """Inputs (batch, 3, height, width), kernel maps and weights (batch, 1, height, width)."""
        rng = np.random.default_rng((self._seed, step))
        pictures = [self._picture(rng) for _ in range(self._batch_size)]
        # A drop-in student must work under both RapidOCR's and PaddleOCR's input scaling.
        inputs = [(RAPIDOCR, PADDLEOCR)[rng.random() < 0.3].apply(image) for image, _ in pictures]
        targets = np.stack([maps for _, maps in pictures])
        return np.stack(inputs), targets[:, :1], targets[:, 1:]

    def _picture(self, rng: np.random.Generator) -> tuple[Image, Floats]:
        width, height = PICTURE_SIZE
        image, maps = (
            np.empty((height, width, 3), np.uint8),
            np.empty((2, height, width), np.float32),
        )
        y = round(height * rng.uniform(0.3, 0.7))
        for top, bottom in ((0, y), (y, height)):
            x = round(width * rng.uniform(0.3, 0.7))
            for left, right in ((0, x), (x, width)):
                tile, *targets = self._tile((right - left, bottom - top), rng)
                image[top:bottom, left:right] = tile
                maps[:, top:bottom, left:right] = targets
        return image, maps

    def _tile(
        self, size: tuple[int, int], rng: np.random.Generator
    ) -> tuple[Image, Floats, Floats]:
        number, centre, scale = self._aim(rng)
        scene, image = self._scenes[number], self._image(number)
        stretch = np.exp(rng.normal(0, 0.12))
        scaled_size = np.maximum(
            np.round(np.multiply(scene.crop.size, (scale * stretch, scale))), 1
        )
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(image, scaled_size.astype(int).tolist(), interpolation=method)
        zoom = scaled_size / scene.crop.size
        spare = scaled_size - size
        corner = np.clip(
            centre * zoom - size * rng.uniform(0.2, 0.8, 2),
            np.minimum(spare, 0),
            np.maximum(spare, 0),
        )
        linear = np.eye(2) + rng.normal(0, 0.04, (2, 2)) * (1 - np.eye(2))
        middle = np.divide(size, 2)
        matrix = np.column_stack([linear, middle - linear @ (corner + middle)])
        tile = warp(scaled, matrix, size, border=cv2.BORDER_CONSTANT)

        tile = relight(tile[..., rng.permutation(3)] if rng.random() < 0.5 else tile, rng)
        if rng.random() < 0.2:
            tile = 255 - tile
        if rng.random() < (0.8 if scale < 0.7 else 0.2):
            tile = degrade(tile, rng, max_blur_px=0.9)

        def placed(quads: Sequence[Quad]) -> list[Quad]:
            moved = (transform(quad * zoom, matrix) for quad in quads)
            return [quad for quad in moved if touches(quad, *size)]

        words = placed([label.quad for label in scene.labels])
        taught = [padded(quad) for quad in words if height_px(quad) >= MIN_TAUGHT_PX]
        ignored = placed(list(scene.ignored)) + [q for q in words if height_px(q) < MIN_TAUGHT_PX]
        if not (words or ignored) and rng.random() < DECOY_SHARE:
            tile = degrade(relight(draw_decoy(tile, rng), rng), rng, max_blur_px=1.2)
        return tile, *draw_targets(size, taught, ignored, STOCK.unclip_ratio)

    def _aim(self, rng: np.random.Generator) -> tuple[int, Floats, float]:
        """The scene of the next tile, the spot to show and the scale to show it at."""
        kind, scale = rng.random(), float(np.exp(rng.normal(0, 0.2)))
        if kind < BLANK_SHARE or not self._anchors:
            number = int(rng.integers(len(self._scenes)))
            return (
                number,
                rng.random(2) * self._scenes[number].crop.size,
                float(np.exp(rng.uniform(*np.log(BLANK_SCALES)))),
            )
        shrink = kind < BLANK_SHARE + SHRUNK_SHARE
        totals = self._to_shrink if shrink else self._as_seen
        number, quad = self._anchors[np.searchsorted(totals, rng.random() * totals[-1])]
        if shrink:
            scale = float(np.clip(rng.uniform(5, FAR_PX) / height_px(quad), 0.25, 1))
        return number, quad.mean(0), scale
