"""What a detector and a reader ask of an engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from farread.arrays import Floats


@dataclass(frozen=True)
class Pace:
    """How a network will be used."""

    in_lanes: bool
    """Whether it is called through `hardware.in_lanes`, or for one picture at a time."""
    is_rough: bool
    """Whether it may use bfloat16, which halves the time and moves scores by a few hundredths."""


SINGLY = Pace(in_lanes=False, is_rough=False)
IN_BULK = Pace(in_lanes=True, is_rough=False)
ON_VIDEO = Pace(in_lanes=True, is_rough=True)


class Network(Protocol):
    """A model with one input. Any thread may call it."""

    metadata: Mapping[str, str]
    input_height: int | None
    """If the model fixes it."""
    is_on_gpu: bool

    def __call__(self, batch: Floats) -> Floats: ...
