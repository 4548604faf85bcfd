"""Small views of the footage with their labels, varied so that few words teach much."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad, Quads
from farread.geometry.quads import FAR_PX, height_px, is_inside, stack, touches, transform, warp
from farread.recipe import Training
from farread.rendering.posters import draw_poster
from farread.sampling.scenes import Scene
from farread.training.decoys import draw_decoy
from farread.training.wear import degrade, fade, recolour, sharpen

BLANK_SHARE = 0.45
SHRUNK_SHARE = 0.22
"""Of the tiles, these many show any spot, and a nearer word shrunk to a far size."""

BLANK_SCALES = (0.35, 2.0)
BLANK_TRIES = 3
"""The busiest of so many spots is shown, since sky and road teach nothing."""

TURNED_SHARE = 0.6
"""Of those spots, these many are turned by any angle, which makes new background of the old."""

DECOY_SHARE = 0.4
"""Of the tiles with no text, these many become decoys. Fewer give more false alarms elsewhere."""

FADED_SHARE = 0.5
"""Labels are of words that could be read. Faded ones stand in for those that never could."""

FAR_WEIGHT = 3
"""How much more often a far label is picked than a near one of the same track."""

MIN_POSTER_PX = 6
PUBLISHED_BLUR_PX = 1.0
DECODED_CROPS = 2048


@dataclass(frozen=True)
class Tile:
    image: Image
    words: Sequence[Quad] = ()
    ignored: Sequence[Quad] = ()
    is_rendered: bool = False
    """Then its labels are known to be complete."""

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.ignored)


class Tiles:
    def __init__(self, scenes: Sequence[Scene], settings: Training) -> None:
        self._scenes, self._settings = scenes, settings
        self._image = lru_cache(DECODED_CROPS)(lambda number: scenes[number].crop.image())
        anchors = [
            (number, (scene.recording, label.track_id or -number), label.quad)
            for number, scene in enumerate(scenes)
            for label in scene.labels
            if is_inside(label.quad.mean(0), *scene.crop.size)
        ]
        # A word that stays in view for long is still only one word.
        lengths = Counter(track for _, track, _ in anchors)
        heights = np.array([height_px(quad) for _, _, quad in anchors])
        weights = np.array([lengths[track] ** -0.5 for _, track, _ in anchors])
        self._anchors = [(number, quad) for number, _, quad in anchors]
        self._as_seen = np.cumsum(weights * np.where(heights < FAR_PX, FAR_WEIGHT, 1))
        self._to_shrink = np.cumsum(weights * np.where(heights < 3 * FAR_PX, 1, 0.2))

    def draw(self, size: tuple[int, int], rng: np.random.Generator) -> Tile:
        """Of the kind that the recipe's `pictures` names."""
        kind, pictures = rng.random(), self._settings.pictures
        is_blank = kind < BLANK_SHARE or not self._anchors
        if pictures == "mixed":
            if is_blank:
                return self._blank(size, rng)
            return self._word(size, rng, shrink=kind < BLANK_SHARE + SHRUNK_SHARE)
        number, centre = self._anywhere(rng) if is_blank else self._pick(self._as_seen, rng)[:2]
        if pictures == "plain":
            return self._cut(number, centre, np.ones(2), np.eye(2), size, rng)
        tile = self._cut(number, centre, np.full(2, 0.5), np.eye(2), size, rng)
        return replace(tile, image=cv2.GaussianBlur(tile.image, (0, 0), PUBLISHED_BLUR_PX))

    def poster(self, size: tuple[int, int], rng: np.random.Generator) -> Tile:
        """Rendered text on the footage, so that the student keeps what the footage lacks."""
        under = self._varied(*self._anywhere(rng), _log_uniform(*BLANK_SCALES, rng), size, rng)
        image = under.image if under.is_empty else np.full_like(under.image, rng.integers(256))
        height = _log_uniform(MIN_POSTER_PX, 0.6 * size[1], rng)
        words = [quad for quad in draw_poster(image, height, rng) if touches(quad, *size)]
        image = recolour(image, rng)
        if rng.random() < 0.75:
            image = degrade(image, rng, max_blur_px=0.3 + 0.06 * height)
        return Tile(image, words, is_rendered=True)

    def close_up(self, size: tuple[int, int], rng: np.random.Generator) -> Tile:
        """Background or decoys, enlarged. Without them, any large blob would become text."""
        small = self._blank((size[0] // 2, size[1] // 2), rng)
        doubtful = [2 * quad for quad in (*small.words, *small.ignored)]
        return Tile(cv2.resize(small.image, size, interpolation=cv2.INTER_CUBIC), (), doubtful)

    def _blank(self, size: tuple[int, int], rng: np.random.Generator) -> Tile:
        scale = _log_uniform(*BLANK_SCALES, rng)
        spots = (self._anywhere(rng) for _ in range(BLANK_TRIES))
        spot = max(spots, key=lambda spot: self._busyness(*spot))
        if rng.random() < TURNED_SHARE:
            turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
            tile = self._cut(*spot, np.full(2, scale), turn, size, rng)
            tile = Tile(sharpen(tile.image, rng), ignored=[*tile.words, *tile.ignored])
        else:
            tile = self._varied(*spot, scale, size, rng)
        tile = _worn(tile, 1, rng)
        if tile.is_empty and rng.random() < DECOY_SHARE:
            return Tile(degrade(recolour(draw_decoy(tile.image, rng), rng), rng, max_blur_px=1.2))
        return tile

    def _word(self, size: tuple[int, int], rng: np.random.Generator, shrink: bool) -> Tile:
        number, centre, height = self._pick(self._to_shrink if shrink else self._as_seen, rng)
        scale = float(np.exp(rng.normal(0, 0.2)))
        if shrink:
            scale = float(np.clip(rng.uniform(5, FAR_PX) / height, 0.25, 1))
        tile = self._varied(number, centre, scale, size, rng)
        for quad in tile.words if rng.random() < FADED_SHARE else ():
            fade(tile.image, quad, rng)
        return _worn(tile, scale, rng)

    def _anywhere(self, rng: np.random.Generator) -> tuple[int, Floats]:
        number = int(rng.integers(len(self._scenes)))
        return number, rng.random(2) * self._scenes[number].crop.size

    def _busyness(self, number: int, centre: Floats) -> float:
        left, top = np.maximum(centre - 40, 0).astype(int)
        window = self._image(number)[top : top + 80 : 2, left : left + 80 : 2, 1]
        return float(np.abs(cv2.Laplacian(window, cv2.CV_16S)).mean())

    def _pick(self, totals: Floats, rng: np.random.Generator) -> tuple[int, Floats, float]:
        """A label's scene, centre and height."""
        number, quad = self._anchors[np.searchsorted(totals, rng.random() * totals[-1])]
        return number, quad.mean(0), height_px(quad)

    def _varied(
        self,
        number: int,
        centre: Floats,
        scale: float,
        size: tuple[int, int],
        rng: np.random.Generator,
    ) -> Tile:
        """Stretched, slanted and at times mirrored."""
        zoom = np.array([scale * np.exp(rng.normal(0, 0.12)), scale])
        linear = np.eye(2) + rng.normal(0, 0.04, (2, 2)) * (1 - np.eye(2))
        linear[0] *= rng.choice((1, -1), p=(0.6, 0.4))
        return self._cut(number, centre, zoom, linear, size, rng)

    def _cut(
        self,
        number: int,
        centre: Floats,
        zoom: Floats,
        linear: Floats,
        size: tuple[int, int],
        rng: np.random.Generator,
    ) -> Tile:
        scene = self._scenes[number]
        window = np.minimum(np.ceil(abs(linear.T) @ size / zoom), scene.crop.size).astype(int)
        corner = np.clip(centre - window * rng.uniform(0.25, 0.75, 2), 0, scene.crop.size - window)
        (left, top), scaled_size = corner.astype(int), np.maximum(np.round(window * zoom), 1)
        scaled = cv2.resize(
            self._image(number)[top : top + window[1], left : left + window[0]],
            scaled_size.astype(int).tolist(),
            interpolation=cv2.INTER_AREA if zoom[1] < 1 else cv2.INTER_LINEAR,
        )
        matrix = np.column_stack([linear, (size - linear @ scaled_size) / 2])
        order = [1, 0, 3, 2] if np.linalg.det(linear) < 0 else slice(None)

        def placed(quads: Quads) -> list[Quad]:
            if not len(quads):
                return []
            moved = transform((quads[:, order] - (left, top)) * scaled_size / window, matrix)
            return [quad for quad in moved if touches(quad, *size)]

        image = warp(scaled, matrix, size, border=cv2.BORDER_CONSTANT)
        return Tile(image, placed(stack(one.quad for one in scene.labels)), placed(scene.ignored))


def _worn(tile: Tile, scale: float, rng: np.random.Generator) -> Tile:
    """Shrinking makes text cleaner than far text is, so shrunk tiles are degraded more often."""
    image = recolour(tile.image, rng)
    if rng.random() < (0.8 if scale < 0.7 else 0.2):
        image = degrade(image, rng, max_blur_px=0.9)
    return replace(tile, image=image)


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
