"""What the stages ask of a detector and a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from farread.arrays import Image, Quad


@dataclass(frozen=True)
class Detection:
    """Text found in a picture."""

    quad: Quad
    score: float
    text: str = ""
    """Empty until it is read, and where the reader saw nothing."""
    text_score: float = 0.0


Predictions: TypeAlias = Mapping[int, Sequence[Detection]]
"""What some other detector found in one recording, by frame index. Its boxes have no padding."""


@dataclass(frozen=True)
class Reading:
    text: str
    score: float


class Detector(Protocol):
    def detect(self, image: Image, min_score: float) -> list[Detection]:
        """The text in a picture of any size, unread, in the picture's own pixels."""


class Reader(Protocol):
    def read(self, crops: Sequence[Image]) -> list[Reading]:
        """One reading for each upright crop of a line of text."""
