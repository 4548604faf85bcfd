"""Decoding a source, one frame at a time, into pixels as a player shows them."""

import struct
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.container import InputContainer
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from farread.arrays import Image
from farread.errors import InputError
from farread.video.sources import Source

MAX_PIXELS = 2**26
"""Twice an 8K frame, and more than a 64-megapixel photo."""

PICTURES_PER_SECOND = 15
"""The pace assumed for a folder of frames, which states none."""

# Playlists are left out because they make FFmpeg open other files and URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,h264,hevc,ivf,mxf,yuv4mpegpipe,gif"
# Pillow would hand some other formats, such as EPS, to outside programs.
_PICTURE_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "AVIF")


class DamageError(InputError):
    """The source breaks off here. The frames before this are good."""


@dataclass(frozen=True)
class Frame:
    stamp: int | None
    """The presentation time in the stream's own unit, which is what seeking takes."""
    seconds: float
    is_key: bool
    size: tuple[int, int]
    """Width and height as stored."""
    pixels: Callable[[], Image]
    """Converting costs more than decoding, so it waits until someone asks."""
    thumbnail: Callable[[int, int], Image]
    """The same for a grey picture of a given width and height."""


def decode(source: Source, from_stamp: int | None = None) -> Generator[Frame, None, None]:
    """Yield frames in order, from the start or from about `from_stamp`."""
    if source.pictures:
        return _decode_pictures(source, from_stamp or 0)
    return _decode_video(source, from_stamp)


def check_decodes(source: Source) -> None:
    """Raise `InputError` unless the source gives at least one frame."""
    with closing(decode(source)) as frames:
        if next(frames, None) is None:
            raise InputError(f"{source.path}: the video has no frames")


def estimate_frame_count(source: Source) -> int:
    """From the header, which may be wrong: good for a progress bar and nothing else."""
    if source.pictures:
        return len(source.pictures)
    with _open_video(source) as (container, stream):
        seconds = (container.duration or 0) / av.time_base
        return stream.frames or max(round(seconds * (stream.guessed_rate or 0)), 1)


def read_picture(file: BinaryIO, path: Path) -> Image:
    """Read a picture, turned as its EXIF tag says."""
    try:
        with Pillow.open(file, formats=_PICTURE_FORMATS) as picture:
            _check_size(path, *picture.size)
            upright = ImageOps.exif_transpose(picture)
            if upright.mode.startswith("I;16"):
                upright = Pillow.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            page = Pillow.new("RGBA", upright.size, "white")
            page.alpha_composite(upright.convert("RGBA"))
            return cv2.cvtColor(np.asarray(page), cv2.COLOR_RGBA2BGR)
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a readable picture") from error
    except (OSError, SyntaxError, Pillow.DecompressionBombError) as error:
        raise InputError(f"{path}: not a readable picture ({error})") from error


def _decode_pictures(source: Source, start: int) -> Generator[Frame, None, None]:
    for number, path in enumerate(source.pictures[start:], start):
        with source.open(path) as file:
            image = read_picture(file, path)
        size, seconds = (image.shape[1], image.shape[0]), number / PICTURES_PER_SECOND
        yield Frame(number, seconds, True, size, image.view, partial(_shrink, image))


def _shrink(image: Image, width: int, height: int) -> Image:
    small = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


@contextmanager
def _open_video(source: Source) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    # An open file, not a name: FFmpeg reads `a:b.mp4` as a protocol and `%d` as a pattern.
    with source.open(path := source.path) as file:
        try:
            container = av.open(file, "r", container_options={"format_whitelist": _CONTAINERS})
        except (av.FFmpegError, OSError) as error:
            cause = "not a video, or cut off before its index" if file.seek(0, 2) else "empty"
            raise InputError(f"{path}: the file is {cause}") from error
        with container:
            covers = av.stream.Disposition.attached_pic
            stream = next((s for s in container.streams.video if not s.disposition & covers), None)
            if stream is None or not stream.cctx:
                raise InputError(f"{path}: the file holds no video stream that can be decoded")
            _check_size(path, stream.cctx.width, stream.cctx.height)
            yield container, stream


def _decode_video(source: Source, from_stamp: int | None) -> Generator[Frame, None, None]:
    path = source.path
    with _open_video(source) as (container, stream):
        stream.cctx.thread_type = "SLICE"  # frame threads swallow the error of a cut-off file
        rate = float(stream.guessed_rate or PICTURES_PER_SECOND)
        aspect = float(stream.sample_aspect_ratio or 1)
        try:
            if from_stamp is not None:
                container.seek(from_stamp, stream=stream)
            for number, frame in enumerate(container.decode(stream)):
                _check_size(path, frame.width, frame.height)
                yield Frame(
                    frame.pts,
                    number / rate if frame.time is None else frame.time,
                    frame.key_frame,
                    (frame.width, frame.height),
                    partial(_displayed, frame, aspect),
                    partial(_thumbnail, frame),
                )
        except av.FFmpegError as error:
            raise DamageError(f"{path}: the video is damaged ({error.strerror})") from error


def _displayed(frame: av.VideoFrame, aspect: float) -> Image:
    """Apply the pixel aspect and the display matrix, which PyAV only reports."""
    image: Image = frame.to_ndarray(format="bgr24", width=round(frame.width * aspect))
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # A stored pixel (p, q) is shown at (a p + c q, b p + d q).
        a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
        if abs(b) > abs(a):
            image, a, d = image.transpose(1, 0, 2), c, b
        image = image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(image)


def _thumbnail(frame: av.VideoFrame, width: int, height: int) -> Image:
    return frame.to_ndarray(format="gray", width=width, height=height, interpolation="AREA")


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: {width}×{height} is over the limit of {MAX_PIXELS:,} pixels")
