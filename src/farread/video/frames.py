"""Reading any range of a recording, forward or backward, in bounded memory."""

import bisect
import itertools
from collections import OrderedDict
from collections.abc import Iterator, Sequence

from farread.arrays import Image
from farread.errors import InputError
from farread.stopping import check_stop
from farread.video.decode import Frame, decode
from farread.video.index import Index
from farread.video.sources import Source

CACHE_BYTES = 768 * 2**20


class Frames:
    """The frames of one recording. The pictures it yields are shared, so they are read-only."""

    def __init__(self, source: Source, index: Index, cache_bytes: int = CACHE_BYTES) -> None:
        self.index = index
        self._source = source
        self._cache_bytes = cache_bytes
        self._cache: OrderedDict[int, Image] = OrderedDict()
        self._held_bytes = 0

    def at(self, frame_index: int) -> Image:
        return next(self.forward([frame_index]))[1]

    def forward(self, wanted: Sequence[int]) -> Iterator[tuple[int, Image]]:
        """Yield (frame index, picture) for ascending frame indices."""
        decoder: Iterator[tuple[int, Frame]] = iter(())
        position = None
        for frame_index in wanted:
            check_stop()
            if frame_index not in self._cache:
                keyframe = self._keyframe_before(frame_index)
                if position is None or position + 1 < keyframe:
                    decoder = self._decode_from(keyframe)
                position, frame = next(((n, f) for n, f in decoder if n >= frame_index), (-1, None))
                if frame is None or position != frame_index:
                    raise InputError(f"{self._source.path}: frame {frame_index + 1} has gone")
                self._keep(frame_index, frame.pixels())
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

    def _keep(self, frame_index: int, image: Image) -> None:
        image.flags.writeable = False
        self._cache[frame_index] = image
        self._held_bytes += image.nbytes
        while self._held_bytes > self._cache_bytes and len(self._cache) > 1:
            self._held_bytes -= self._cache.popitem(last=False)[1].nbytes

    def _keyframe_before(self, frame_index: int) -> int:
        """The last frame up to `frame_index` that decoding can start from."""
        count = bisect.bisect_right(self.index.keyframes, frame_index)
        return self.index.keyframes[count - 1] if count and self.index.stamps else 0

    def _decode_from(self, keyframe: int) -> Iterator[tuple[int, Frame]]:
        """Numbered frames from `keyframe` or before. Where a seek lands late, aim earlier."""
        aim, stamps = keyframe, self.index.stamps
        while aim > 0:
            frames = itertools.dropwhile(lambda f: not f.is_key, decode(self._source, stamps[aim]))
            first = next(frames, None)
            if first is not None and first.stamp is not None:
                landed = bisect.bisect_left(stamps, first.stamp)
                if landed <= keyframe and stamps[landed] == first.stamp:
                    return self._numbered(itertools.chain([first], frames))
            aim = self._keyframe_before(aim - 1)
        return enumerate(decode(self._source))

    def _numbered(self, frames: Iterator[Frame]) -> Iterator[tuple[int, Frame]]:
        for frame in frames:
            yield bisect.bisect_left(self.index.stamps, frame.stamp or 0), frame
