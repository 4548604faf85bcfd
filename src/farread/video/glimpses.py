"""Thumbnails of frames, and what they tell: cuts, and a camera that is parked."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from farread.arrays import Floats, Image
from farread.video.decode import Frame

GLIMPSE_SECONDS = 1.0
"""The whole of a file is glimpsed about this often."""

CUT_CHANGE = 0.25
"""A cut changes the thumbnail at least this much. Two roads differ by 0.3 or more."""

CUT_CONTRAST = 2
"""It needs this many times the change of nearby frames on top, so that a fast pan is no cut."""

STILL_SHADES, STILL_SHARE = 10, 0.003
"""Nothing has moved while no more of the thumbnail differs by more. A time stamp's digits fit."""


@dataclass(frozen=True)
class Glimpse:
    size: tuple[int, int]
    thumbnail: Image

    @classmethod
    def of(cls, frame: Frame) -> "Glimpse":
        return cls(frame.size, frame.thumbnail().copy())

    def change_to(self, other: "Glimpse") -> float:
        """Brightness and contrast aside, so that a jump in exposure is no cut."""
        if self.size != other.size:
            return np.inf
        return float(np.mean((_pattern(self.thumbnail) - _pattern(other.thumbnail)) ** 2) / 2)

    def is_unmoved_in(self, other: "Glimpse") -> bool:
        difference = self.thumbnail.astype(np.float32) - other.thumbnail
        moved = np.abs(difference - np.median(difference)) > STILL_SHADES
        return self.size == other.size and bool(moved.mean() <= STILL_SHARE)


def find_cuts(changes: Mapping[int, float]) -> tuple[int, ...]:
    """From the change that each of some frames brings."""

    def stands_out(index: int) -> bool:
        nearby = [changes[n] for n in range(index - 3, index + 4) if n != index and n in changes]
        return bool(changes[index] > CUT_CHANGE + CUT_CONTRAST * np.median(nearby or [0]))

    return tuple(n for n in sorted(changes) if changes[n] > CUT_CHANGE and stands_out(n))


def find_still(glimpses: Mapping[int, Glimpse], min_frames: int) -> tuple[tuple[int, int], ...]:
    """The start and stop of each stretch that stays as it began."""
    stops, start = {}, min(glimpses)
    for index in sorted(glimpses):
        if not glimpses[start].is_unmoved_in(glimpses[index]):
            start = index
        stops[start] = index + 1
    return tuple((start, stop) for start, stop in stops.items() if stop - start >= min_frames)


def _pattern(thumbnail: Image) -> Floats:
    return np.asarray((thumbnail - thumbnail.mean()) / (thumbnail.std() + 2))
