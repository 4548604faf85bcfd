"""What labelling makes, and training and the exports take."""

from dataclasses import dataclass, field
from typing import Literal

from farread.arrays import Quad, Quads


@dataclass(frozen=True)
class Label:
    quad: Quad
    track_id: int
    """From 1. A detection that belongs to no track has 0."""
    text: str
    source: Literal["detected", "points", "carrier", "given"]
    confidence: float


@dataclass(frozen=True)
class FrameLabels:
    frame_index: int
    labels: tuple[Label, ...]
    ignored: Quads
    """Where text may be, but we can't say."""
    looked_at: bool
    """Whether the teacher saw this frame. Only then is all text that it can find accounted for."""


@dataclass(frozen=True)
class Truth:
    """All the text that one picture is taken to hold, in the picture's own pixels."""

    recording: str
    seconds: float
    labels: tuple[Label, ...]
    ignored: Quads
    frame_index: int = field(default=0, kw_only=True)


def letters(text: str) -> str:
    """What two readings must share to count as the same."""
    return "".join(filter(str.isalnum, text.casefold()))
