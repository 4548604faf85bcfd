"""Parts of the frame to leave out. They are painted grey before anything else sees them."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from farread.arrays import Image
from farread.errors import InputError
from farread.paths import PathNames, as_paths
from farread.recipe import MASK_PATTERN
from farread.video.pictures import read_picture

T = TypeVar("T")

GREY = 128
PICTURE_CELLS = 50
"""A mask that is a picture is kept as rectangles, on a grid of so many cells a side."""


def find_mask(names: PathNames) -> tuple[str, ...]:
    """From strips such as `bottom=20%`, rectangles, pictures whose black is left out, or `none`."""
    parts: list[str] = []
    for name in map(str, as_paths(names)):
        if re.match(MASK_PATTERN, part := name.casefold().replace(" ", "").replace("px", "")):
            parts.append(part)
        elif Path(name).is_file():
            parts += _rectangles(Path(name))
        elif part != "none":
            raise InputError(
                f"{name}: a mask is a strip such as bottom=20%, a rectangle LEFT,TOP,RIGHT,BOTTOM "
                "in whole pixels or in %, a picture, or 'none'"
            )
    return tuple(parts)


def check_mask(mask: Sequence[str], size: tuple[int, int], place: object) -> None:
    if not mask:
        return
    frame = f"{place}'s frames of {size[0]}×{size[1]}"
    left = np.ones(size[::-1], bool)
    for part in mask:
        if not (covered := left[_window(part, *size)]).size:
            raise InputError(f"{part}: as LEFT,TOP,RIGHT,BOTTOM, the mask misses {frame}")
        covered[:] = False
    if not left.any():
        raise InputError(f"{mask[0]}: the mask leaves nothing of {frame}")


def masked(image: Image, mask: Sequence[str]) -> Image:
    image = image.copy() if mask else image
    for part in mask:
        image[_window(part, image.shape[1], len(image))] = GREY
    return image


def _window(part: str, width: int, height: int) -> tuple[slice, slice]:
    side, _, lengths = part.rpartition("=")
    if not side:
        left, top, right, bottom = map(_pixels, lengths.split(","), (width, height) * 2)
        return slice(top, bottom), slice(left, right)
    whole = height if side in ("top", "bottom") else width
    depth = min(_pixels(lengths, whole), whole)
    strip = slice(depth) if side in ("top", "left") else slice(whole - depth, whole)
    return (strip, slice(None)) if side in ("top", "bottom") else (slice(None), strip)


def _pixels(length: str, whole_px: int) -> int:
    return round(float(length[:-1]) * whole_px / 100) if length.endswith("%") else int(length)


def _rectangles(path: Path) -> list[str]:
    with path.open("rb") as file:
        is_black = read_picture(file, path).max(2) < GREY
    size = (PICTURE_CELLS, PICTURE_CELLS)
    cells = cv2.resize(is_black.astype(np.float32), size, interpolation=cv2.INTER_AREA) > 0.1
    if not 0 < is_black.mean() <= 0.5:
        raise InputError(
            f"{path}: {is_black.mean():.0%} of the mask is black, which marks what to leave out; "
            "that must be more than none and at most half"
        )
    return [
        ",".join(f"{100 * edge / PICTURE_CELLS:g}%" for edge in (left, top, right, bottom))
        for row, top, bottom in _runs(map(tuple, cells))
        for is_out, left, right in _runs(row)
        if is_out
    ]


def _runs(values: Iterable[T]) -> Iterator[tuple[T, int, int]]:
    start = 0
    for value, run in itertools.groupby(values):
        yield value, start, (start := start + len(list(run)))
