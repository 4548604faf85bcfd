"""Which frames a file has, and reading any of them."""

import bisect
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from farread.video.decode import Frame, Seeker, decode
from farread.video.sources import Source


@dataclass(frozen=True)
class Timeline:
    frame_count: int
    frames_per_second: float
    """The usual pace, if it varies."""
    stamps: tuple[int, ...] = ()
    """Each frame's `Frame.stamp`. Empty if they are missing or out of order: frames are counted."""
    stamp_seconds: float = 0.0
    keyframes: tuple[int, ...] = ()
    key_stamps: tuple[int, ...] = ()
    """The frames that decoding can start from, and what to seek for each."""

    def seconds_at(self, frame_index: int) -> float:
        if not self.stamps:
            return frame_index / self.frames_per_second
        return (self.stamps[frame_index] - self.stamps[0]) * self.stamp_seconds

    def frames_in(self, seconds: float) -> int:
        return max(round(seconds * self.frames_per_second), 1)


class Cursor:
    """Reads frames by their index, and seeks where it must, or where that saves decoding."""

    def __init__(self, source: Source, timeline: Timeline) -> None:
        self._source, self._timeline, self._seeker = source, timeline, Seeker(source)
        self._frames: Iterator[tuple[int, Frame]] = iter(())
        self._asked = timeline.frame_count
        self._position = -1
        self._frame: Frame | None = None

    def read(
        self, frame_index: int, on_frame: Callable[[int, Frame], None] = lambda *_: None
    ) -> Frame | None:
        """None if that frame can't be decoded. `on_frame` gets each that is decoded on the way."""
        keyframes = self._timeline.keyframes
        key = bisect.bisect_right(keyframes, frame_index) - 1
        if frame_index < self._asked or (key >= 0 and self._position + 1 < keyframes[key]):
            self._frames, self._position = self._decode_from(key), -1
        self._asked = frame_index
        while self._position < frame_index:
            self._position, self._frame = next(self._frames, (self._timeline.frame_count, None))
            if self._frame is not None:
                on_frame(self._position, self._frame)
        return self._frame if self._position == frame_index else None

    def _decode_from(self, key: int) -> Iterator[tuple[int, Frame]]:
        """From the keyframe of that number or before. Where a seek lands late, aim earlier."""
        stamps = self._timeline.key_stamps
        for aim in range(key, 0, -1):
            frames = self._seeker.decode_from(stamps[aim])
            first = next((frame for frame in frames if frame.is_key), None)
            if first is not None and first.stamp is not None:
                landed = bisect.bisect_left(stamps, first.stamp)
                if landed <= key and stamps[landed] == first.stamp:
                    start = self._timeline.keyframes[landed]
                    return _numbered(itertools.chain([first], frames), start, self._timeline)
        return _numbered(decode(self._source), 0, self._timeline)


def _numbered(
    frames: Iterator[Frame], start: int, timeline: Timeline
) -> Iterator[tuple[int, Frame]]:
    """Not a method: the cycle would keep a dropped cursor's decoder, and all its buffers."""
    stamps = timeline.stamps
    for number, frame in enumerate(frames, start):
        if not stamps:
            yield number, frame
        elif frame.stamp is not None and stamps[0] <= frame.stamp <= stamps[-1]:
            yield bisect.bisect_left(stamps, frame.stamp), frame
