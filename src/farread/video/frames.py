"""Reading any range of a recording, forward or backward, in bounded memory."""

import logging
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from farread.arrays import Image
from farread.stopping import check_stop
from farread.video.decode import Frame
from farread.video.index import Index
from farread.video.masks import GREY, masked
from farread.video.sources import Source
from farread.video.timeline import Cursor

CACHE_BYTES, CACHE_FRAMES = 768 * 2**20, 256
"""With less of either, each of the tracker's passes over a clip decodes more of it again."""

logger = logging.getLogger("farread")


@dataclass(frozen=True)
class Part:
    """One file of a take."""

    source: Source
    index: Index
    start: int = 0
    """The frame index that its first frame has here."""


class Frames:
    """The frames of one recording. The pictures it yields may be shared, so they are read-only.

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
        self._cursors: dict[int, Cursor] = {}
        self._cache: OrderedDict[tuple[int, int], Frame] = OrderedDict()
        self._room_bytes = cache_bytes
        self._size = index.size
        self._has_warned = False

    def at(self, frame_index: int) -> Image:
        check_stop()
        if (frame := self._find(frame_index)) is None:
            return np.full((*self._size[::-1], 3), GREY, np.uint8)
        image, self._size = masked(frame.pixels(), self._mask), frame.size
        image.flags.writeable = False
        return image

    def read(self, wanted: Iterable[int]) -> Iterator[tuple[int, Image]]:
        """Each with its index. Backward is cheap too: a frame brings those before it along."""
        return ((frame_index, self.at(frame_index)) for frame_index in wanted)

    def _find(self, frame_index: int) -> Frame | None:
        for number, part in enumerate(self._parts):
            if 0 <= (own_index := frame_index - part.start) < part.index.frame_count:
                if (number, own_index) not in self._cache:
                    return self._decode(number, own_index)
                self._cache.move_to_end((number, own_index))
                return self._cache[number, own_index]
        raise IndexError(frame_index)

    def _decode(self, number: int, own_index: int) -> Frame | None:
        part = self._parts[number]
        # It is put back only if all goes well: after a failed read, the file would seem to end.
        cursor = self._cursors.pop(number, None) or Cursor(part.source, part.index)
        frame = cursor.read(own_index, partial(self._keep, number))
        self._cursors[number] = cursor
        if frame is None and not (self._has_warned or part.index.damage):
            logger.warning("%s: frame %d is damaged", part.source.path, own_index + 1)
            self._has_warned = True
        return frame

    def _keep(self, number: int, own_index: int, frame: Frame) -> None:
        if self._cache.setdefault((number, own_index), frame) is frame:
            self._room_bytes -= frame.held_bytes
        self._cache.move_to_end((number, own_index))
        while self._room_bytes < 0 or len(self._cache) > CACHE_FRAMES:
            self._room_bytes += self._cache.popitem(last=False)[1].held_bytes
