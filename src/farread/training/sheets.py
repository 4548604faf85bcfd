"""A detector's batches: tiles packed into sheets."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from farread.arrays import Image
from farread.geometry.quads import areas, height_px, intersections, rectangle, stack
from farread.recipe import Training
from farread.sampling.scenes import Scene
from farread.training.tiles import Tile, Tiles

PICTURE_SIZE = (224, 160)
"""Most pictures hold four tiles, since one far word would leave most of a picture idle."""

SHEET_SIZE = (2 * PICTURE_SIZE[0], 2 * PICTURE_SIZE[1])
"""PP-OCR scales its features by their mean over the whole input, and goes nearly blind on a small
one. So it is shown four pictures side by side, and learns weights that suit whole frames."""

WHOLE_POSTER_SHARE = 0.25
"""Of the rendered text, this much fills a picture, so that it can be large. As many pictures
show large things that are not text."""

MIN_TAUGHT_PX = 4
"""Lower text is an ignore region: to call it text would teach that any smudge is."""

MAX_TAUGHT_PX = 48
"""So is taller text in the footage, which is mostly blurred by motion or by enlarging."""

MIN_SHOWN_SQUARES = 1.2
"""So is a word that a tile cuts down to fewer squares of its height."""


@dataclass(frozen=True)
class Sheet:
    image: Image
    tiles: list[tuple[int, int, Tile]]
    """Each with its left and top."""


class Sheets:
    def __init__(self, scenes: Sequence[Scene], settings: Training) -> None:
        self._tiles, self._settings = Tiles(scenes, settings), settings

    def batch(self, step: int) -> list[Sheet]:
        rng = np.random.default_rng((self._settings.seed, step))
        return [self._sheet(rng) for _ in range(math.ceil(self._settings.batch_size / 4))]

    def _sheet(self, rng: np.random.Generator) -> Sheet:
        image, tiles = np.empty((*SHEET_SIZE[::-1], 3), np.uint8), []
        for x, y in itertools.product((0, PICTURE_SIZE[0]), (0, PICTURE_SIZE[1])):
            for left, top, tile in self._picture(rng):
                height, width = tile.image.shape[:2]
                image[y + top : y + top + height, x + left : x + left + width] = tile.image
                tiles.append((x + left, y + top, _teachable(tile)))
        return Sheet(image, tiles)

    def _picture(self, rng: np.random.Generator) -> Iterator[tuple[int, int, Tile]]:
        (width, height), share = PICTURE_SIZE, self._settings.replay_share
        if rng.random() < 2 * share * WHOLE_POSTER_SHARE:
            whole = self._tiles.poster if rng.random() < 0.5 else self._tiles.close_up
            yield 0, 0, whole(PICTURE_SIZE, rng)
            return
        y = round(height * rng.uniform(0.3, 0.7))
        for top, bottom in ((0, y), (y, height)):
            x = round(width * rng.uniform(0.3, 0.7))
            for left, right in ((0, x), (x, width)):
                is_poster = rng.random() < share * (1 - WHOLE_POSTER_SHARE)
                draw = self._tiles.poster if is_poster else self._tiles.draw
                yield left, top, draw((right - left, bottom - top), rng)


def _teachable(tile: Tile) -> Tile:
    if not tile.words:
        return tile
    quads, whole = stack(tile.words), rectangle(0, 0, *tile.image.shape[1::-1])
    heights, shown = np.array(list(map(height_px, quads))), intersections(quads, whole[None])[:, 0]
    is_cut = shown < np.minimum(MIN_SHOWN_SQUARES * heights**2, 0.9 * areas(quads))
    is_taught = (
        (heights >= MIN_TAUGHT_PX) & ((heights <= MAX_TAUGHT_PX) | tile.is_rendered) & ~is_cut
    )
    return replace(tile, words=list(quads[is_taught]), ignored=[*tile.ignored, *quads[~is_taught]])
