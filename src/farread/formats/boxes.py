"""What every format is read into, and written from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from farread.arrays import Floats, Quad
from farread.geometry.quads import clockwise, is_convex


@dataclass(frozen=True)
class Box:
    object_id: str
    quad: Quad
    text: str | None
    """None for an ignore region, and empty where the format has no transcripts."""
    score: float = 1.0


Boxes: TypeAlias = Mapping[int, Sequence[Box]]
"""By frame index."""

BoxesInOrder: TypeAlias = Iterable[tuple[int, Sequence[Box]]]


@dataclass(frozen=True)
class Labelled:
    """The boxes of one video or picture."""

    name: str
    boxes: Boxes
    size: tuple[int, int] | None = None
    """Of its frames, if the file says."""
    title: str = ""
    """What the file calls it, where `name` is only the file's own."""


def quad_of(points: Floats | Sequence[Sequence[float]]) -> Quad:
    """From four corners in any order, or the least rectangle around any other outline."""
    corners = np.array(points, np.float32)
    if len(corners) != 4:
        return least_rectangle(corners)
    # A quad that is already clockwise keeps its first corner, which says how its text is turned.
    return corners if is_convex(corners) else clockwise(corners)


def least_rectangle(points: Floats | Sequence[Sequence[float]]) -> Quad:
    return clockwise(cv2.boxPoints(cv2.minAreaRect(np.array(points, np.float32))))


def text_or_ignore(transcript: str) -> str | None:
    """The mark is spelt ###, ##DONT#CARE## and in other ways that begin like them."""
    return None if transcript.strip().startswith("##") else transcript


def never_ignore(transcript: str) -> str:
    """So that text which reads like the mark is not taken for it."""
    return (
        "#" + transcript.strip().lstrip("#") if text_or_ignore(transcript) is None else transcript
    )


def rounded(points: Floats) -> list[float]:
    return [round(value, 2) for value in points.flatten().tolist()]
