"""What the pipeline asks of a point tracker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from farread.arrays import Floats, Quad, Quads
from farread.video.frames import Frames


@dataclass(frozen=True)
class Seed:
    frame_index: int
    quad: Quad


@dataclass(frozen=True)
class Trail:
    """Where one seed's quad is in each of some consecutive frames."""

    start: int
    quads: Quads
    confidences: Floats
    """float32 (count,). Zero marks a gap: the text was not seen there, and the quad is a guess."""

    @property
    def frames(self) -> range:
        return range(self.start, self.start + len(self.quads))

    def quad_at(self, frame_index: int) -> Quad:
        quad: Quad = self.quads[frame_index - self.start]
        return quad

    def confidence_at(self, frame_index: int) -> float:
        """Zero outside the trail too."""
        return (
            float(self.confidences[frame_index - self.start]) if frame_index in self.frames else 0
        )


class PointTracker(Protocol):
    def follow(self, frames: Frames, reach: range, seeds: Sequence[Seed]) -> list[Trail]:
        """One trail for each seed, both ways from it, within the frames of `reach`.

        All seeds come at once, so that a tracker can batch them and read the frames in any order.
        """
