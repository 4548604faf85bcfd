"""Decoding a source, one frame at a time."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import av
import cv2

from farread.arrays import Image
from farread.errors import InputError
from farread.video.container import open_video
from farread.video.display import displayed, displayed_size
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
    """Converting costs more than decoding, so it waits until someone asks."""
    thumbnail: Callable[[], Image]
    """The same for a grey picture of `THUMBNAIL_SIZE`."""


def decode(source: Source, from_stamp: int | None = None) -> Generator[Frame, None, None]:
    """The frames that decode, in order, from the start or from about `from_stamp`."""
    if source.pictures:
        return _decode_pictures(source, from_stamp or 0)
    return _decode_video(source, from_stamp)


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
        return frame.to_ndarray(format="gray", width=width, height=height, interpolation="AREA")

    pixels = partial(displayed, frame, aspect, around)
    return Frame(frame.pts, frame.key_frame, size, pixels, thumbnail)


def _decode_pictures(source: Source, start: int) -> Generator[Frame, None, None]:
    faults = []
    for number, path in enumerate(source.pictures[start:], start):
        with source.open(path) as file:
            try:
                image = read_picture(file, path)
            except InputError as error:
                faults.append(str(error))
                continue
        yield Frame(number, True, (image.shape[1], len(image)), image.view, partial(_shrink, image))
    if len(faults) == len(source.pictures):
        raise InputError(faults[0])


def _shrink(image: Image) -> Image:
    small = cv2.resize(image, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


def _decode_video(source: Source, from_stamp: int | None) -> Generator[Frame, None, None]:
    with open_video(source) as (container, stream):
        stream.cctx.thread_type = "SLICE"  # with frame threads, an error takes good frames along
        if from_stamp is not None:
            with suppress(av.FFmpegError):  # the caller checks where it has landed
                container.seek(from_stamp, stream=stream)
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
