"""Reading any range of a recording, forward or backward, in bounded memory."""

import logging
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from farread.arrays import Image
from farread.stopping import check_stop
from farread.video.index import Index
from farread.video.masks import GREY, masked
from farread.video.sources import Source
from farread.video.timeline import Cursor

CACHE_BYTES = 768 * 2**20

logger = logging.getLogger("farread")


@dataclass(frozen=True)
class Part:
    """One file of a take."""

    source: Source
    index: Index
    start: int = 0
    """The frame index that its first frame has here."""


class Frames:
    """The frames of one recording. The pictures it yields are shared, so they are read-only.

    Indices below 0 or past its end are read from `neighbours`. A frame that is damaged is blank.
    """

    def __init__(
        self,
        source: Source,
        index: Index,
        cache_bytes: int = CACHE_BYTES,
        mask: Sequence[str] = (),
        neighbours: Sequence[Part] = (),
    ) -> None:
        self.index = index
        self._parts, self._mask = (Part(source, index), *neighbours), mask
        self._cache_bytes = cache_bytes
        self._cache: OrderedDict[int, Image] = OrderedDict()
        self._held_bytes = 0
        self._size = index.size
        self._has_warned = False

    def at(self, frame_index: int) -> Image:
        return next(self.forward([frame_index]))[1]

    def forward(self, wanted: Sequence[int]) -> Iterator[tuple[int, Image]]:
        """Yield (frame index, picture) for ascending frame indices."""
        cursors = [(part, Cursor(part.source, part.index)) for part in self._parts]
        for frame_index in wanted:
            check_stop()
            if frame_index not in self._cache:
                self._keep(frame_index, masked(self._read(cursors, frame_index), self._mask))
            self._cache.move_to_end(frame_index)
            yield frame_index, self._cache[frame_index]

    def backward(self, wanted: Sequence[int]) -> Iterator[tuple[int, Image]]:
        """The same frames, last first. Decoders run forward, so this goes by the cacheful."""
        for _, last in self.forward(wanted[-1:]):
            count = max(self._cache_bytes // last.nbytes, 1)
            for stop in range(len(wanted), 0, -count):
                stretch = list(self.forward(wanted[max(stop - count, 0) : stop]))
                while stretch:
                    yield stretch.pop()

    def _read(self, cursors: Sequence[tuple[Part, Cursor]], frame_index: int) -> Image:
        for part, cursor in cursors:
            if 0 <= (own_index := frame_index - part.start) < part.index.frame_count:
                if (frame := cursor.read(own_index)) is not None:
                    self._size = frame.size
                    return frame.pixels()
                if not (self._has_warned or part.index.damage):
                    logger.warning("%s: frame %d is damaged", part.source.path, own_index + 1)
                    self._has_warned = True
                return np.full((*self._size[::-1], 3), GREY, np.uint8)
        raise IndexError(frame_index)

    def _keep(self, frame_index: int, image: Image) -> None:
        image.flags.writeable = False
        self._cache[frame_index] = image
        self._held_bytes += image.nbytes
        while self._held_bytes > self._cache_bytes and len(self._cache) > 1:
            self._held_bytes -= self._cache.popitem(last=False)[1].nbytes
