"""Decoding a source, one frame at a time."""

import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial

import av
import cv2
from av.container import InputContainer

from farread.arrays import Image
from farread.errors import InputError
from farread.video.container import open_video
from farread.video.display import converted, displayed, displayed_size, is_hdr
from farread.video.pictures import check_size, read_picture
from farread.video.sources import Source

THUMBNAIL_SIZE = (64, 36)


@dataclass(frozen=True)
class Frame:
    stamp: int | None
    """The presentation time in the stream's own unit, which is what seeking takes."""
    is_key: bool
    size: tuple[int, int]
    """Width and height as displayed."""
    pixels: Callable[[], Image]
    """Converted only when asked for, since the picture is twice as large as the frame."""
    thumbnail: Callable[[], Image]
    """The same for a grey picture of `THUMBNAIL_SIZE`."""
    held_bytes: int


def decode(source: Source) -> Generator[Frame, None, None]:
    """The frames that decode, in order."""
    if source.pictures:
        yield from _decode_pictures(source, 0)
    else:
        with open_video(source) as opened:
            yield from _decode_video(source, *opened)


class Seeker:
    """Keeps a file open from one seek to the next, since opening it reads its whole index."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def decode_from(self, stamp: int) -> Iterator[Frame]:
        """From about there. The frames of an earlier call must not be read any further."""
        if self._source.pictures:
            return _decode_pictures(self._source, stamp)
        container, stream = self._opened
        with suppress(av.FFmpegError):  # the caller checks where it has landed
            container.seek(stamp, stream=stream)
        return _decode_video(self._source, container, stream)

    @cached_property
    def _opened(self) -> tuple[InputContainer, av.VideoStream]:
        weakref.finalize(self, (files := ExitStack()).close)
        return files.enter_context(open_video(self._source))


def check_decodes(source: Source) -> tuple[int, int]:
    """The size of the first frame. Raises `InputError` if there is none."""
    try:
        with closing(decode(source)) as frames:
            if (first := next(frames, None)) is None:
                raise InputError(f"{source.path}: it has no frame that can be decoded")
            return first.size
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{source.path}: can't be read ({error.strerror})") from error


def frame_of(
    source: Source,
    stream: av.VideoStream,
    frame: av.VideoFrame,
    around: Sequence[av.VideoFrame] = (),
) -> Frame:
    aspect, (width, height) = float(stream.sample_aspect_ratio or 1), THUMBNAIL_SIZE
    check_size(source.path, *(size := displayed_size(frame, aspect)))

    def thumbnail() -> Image:
        return converted(frame, format="gray", width=width, height=height, interpolation="AREA")

    pixels: Callable[[], Image] = partial(displayed, frame, aspect, around)
    held_bytes = sum(plane.buffer_size for plane in frame.planes)
    if around or is_hdr(frame):  # too slow to convert at each use
        pixels, held_bytes = cache(pixels), held_bytes + 3 * size[0] * size[1]
    return Frame(frame.pts, frame.key_frame, size, pixels, thumbnail, held_bytes)


def _decode_pictures(source: Source, start: int) -> Generator[Frame, None, None]:
    faults = []
    for number in range(start, len(source.pictures)):
        with source.open(path := source.pictures[number]) as file:
            try:
                image = read_picture(file, path)
            except InputError as error:
                faults.append(str(error))
                continue
        size = image.shape[1], len(image)
        yield Frame(number, True, size, image.view, partial(_shrink, image), image.nbytes)
    if len(faults) == len(source.pictures):
        raise InputError(faults[0])


def _shrink(image: Image) -> Image:
    small = cv2.resize(image, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


def _decode_video(
    source: Source, container: InputContainer, stream: av.VideoStream
) -> Iterator[Frame]:
    for frame, around in _with_neighbours(_undamaged(stream, container.demux(stream))):
        yield frame_of(source, stream, frame, around)


def _undamaged(
    stream: av.VideoStream, packets: Iterable["av.Packet[av.VideoStream]"]
) -> Iterator[av.VideoFrame]:
    with suppress(av.FFmpegError):  # the file breaks off
        for packet in packets:
            with suppress(av.FFmpegError):
                yield from stream.decode(packet) if packet.size else ()
    with suppress(av.FFmpegError):
        yield from stream.decode(None)


def _with_neighbours(
    frames: Iterator[av.VideoFrame],
) -> Iterator[tuple[av.VideoFrame, Sequence[av.VideoFrame]]]:
    """An interlaced frame comes with those on either side, or itself where one is lacking."""
    before, frame = None, next(frames, None)
    while frame is not None:
        after = next(frames, None)
        # A keyframe must come out the same after a seek, when nothing is before it.
        sides = (None if frame.key_frame else before, after) if frame.interlaced_frame else ()
        yield frame, [side if side and _layout(side) == _layout(frame) else frame for side in sides]
        before, frame = frame, after


def _layout(frame: av.VideoFrame) -> tuple[int, int, str]:
    return frame.width, frame.height, frame.format.name
