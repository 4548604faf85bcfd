"""Seeds, trails, and what the pipeline asks of the models that make trails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from farread.arrays import Floats, Image, Quad, Quads
from farread.geometry.quads import stack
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

    carried: frozenset[int] = frozenset()
    """The frames that it owes to a carrier."""

    @classmethod
    def around(
        cls, seed: Seed, earlier: Sequence[tuple[Quad, float]], later: Sequence[tuple[Quad, float]]
    ) -> "Trail":
        """From pairs of a quad and its confidence, each list going away from the seed."""
        quads, confidences = zip(*earlier[::-1], (seed.quad, 1.0), *later, strict=True)
        return cls(seed.frame_index - len(earlier), stack(quads), np.array(confidences, np.float32))

    @property
    def seen_span(self) -> range:
        """From the first frame that shows the text to the last."""
        first, last = np.flatnonzero(self.confidences)[[0, -1]].tolist()
        return range(self.start + first, self.start + last + 1)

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

    def filled_from(self, other: "Trail") -> "Trail":
        """With what a carrier led to, wherever this trail saw nothing. The two must overlap."""
        frames = range(min(self.start, other.start), max(self.frames.stop, other.frames.stop))
        taken = {i for i in other.frames if other.confidence_at(i) and not self.confidence_at(i)}
        owners = {i: other if i in taken or i not in self.frames else self for i in frames}
        quads = stack(owner.quad_at(i) for i, owner in owners.items())
        confidences = np.array([owner.confidence_at(i) for i, owner in owners.items()], np.float32)
        return Trail(frames.start, quads, confidences, self.carried | taken)


class PointTracker(Protocol):
    def follow(self, frames: Frames, reach: range, seeds: Sequence[Seed]) -> list[Trail]:
        """One trail for each seed, both ways from it, within the frames of `reach`.

        All seeds come at once, so that a tracker can batch them and read the frames in any order.
        """


class Segmenter(Protocol):
    """Follows one object at a time. Masks are boolean, and of their picture's size."""

    def start(self, image: Image, point: Floats) -> Image:
        """Forget the last object, and give the mask of the one at `point` (x, y)."""

    def step(self, image: Image) -> Image:
        """Its mask in the next picture, which may be an earlier frame. Empty where it is hidden."""
