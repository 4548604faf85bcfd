"""Cutting a recording into clips, the units of work."""

import itertools
import math
from dataclasses import astuple, dataclass

from farread.video.index import Index


@dataclass(frozen=True)
class Clip:
    start: int
    stop: int
    reach_start: int
    reach_stop: int
    """A track that starts here may run through the clip on each side, but not over a cut.

    Below 0 or past the last frame, it runs on in the file before or after.
    """

    @property
    def frames(self) -> range:
        return range(self.start, self.stop)

    @property
    def reach(self) -> range:
        return range(self.reach_start, self.reach_stop)

    def shifted(self, frames: int) -> "Clip":
        return Clip(*(edge + frames for edge in astuple(self)))


@dataclass(frozen=True, order=True)
class Stretch:
    """Frames of a recording, which is named by the digest of its content."""

    recording: str
    start: int
    stop: int

    def holds(self, recording: str, frame_index: int) -> bool:
        return recording == self.recording and self.start <= frame_index < self.stop


def shots(index: Index) -> list[range]:
    """The stretches between cuts."""
    return list(itertools.starmap(range, itertools.pairwise((0, *index.cuts, index.frame_count))))


def cut_into_clips(index: Index, max_seconds: float) -> list[Clip]:
    """Divide each shot evenly, so that none ends in a scrap. Parked stretches are in no clip."""
    bounds = {0, *index.cuts, *itertools.chain(*index.parked), index.frame_count}
    clips, parked = [], dict(index.parked)
    for start, stop in itertools.pairwise(sorted(bounds)):
        if start in parked:
            continue
        count = math.ceil((stop - start) / index.frames_in(max_seconds))
        edges = [
            start,
            start,
            *(start + (stop - start) * (i + 1) // count for i in range(count)),
            stop,
        ]
        clips += [Clip(edges[i + 1], edges[i + 2], edges[i], edges[i + 3]) for i in range(count)]
    return clips
