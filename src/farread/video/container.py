"""Opening a video file, and nothing that it points to."""

from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer

from farread.errors import InputError
from farread.video.pictures import MAX_PIXELS, check_size
from farread.video.sources import Source

# Playlists are left out because they make FFmpeg open other files and URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,h264,hevc,ivf,mxf,yuv4mpegpipe,gif"

_LIMIT = {"max_pixels": str(MAX_PIXELS)}
"""For the decoders, which allocate a frame before we can see its size."""


@contextmanager
def open_video(source: Source) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    # An open file, not a name: FFmpeg reads `a:b.mp4` as a protocol and `%d` as a pattern.
    with source.open(path := source.path) as file:
        options = {"format_whitelist": _CONTAINERS}
        try:
            container = av.open(file, "r", options=_LIMIT, container_options=options)
        except (av.FFmpegError, OSError) as error:
            file.seek(0)
            raise InputError(f"{path}: the file is {_fault(file.read(8))}") from error
        with container:
            cover = av.stream.Disposition.attached_pic
            streams = (s for s in container.streams.video if s.cctx and not s.disposition & cover)
            if (stream := min(streams, key=_looks_like_a_cover, default=None)) is None:
                raise InputError(f"{path}: the file holds no video stream that can be decoded")
            check_size(path, stream.cctx.width, stream.cctx.height)
            stream.cctx.options = dict(_LIMIT)
            stream.cctx.thread_type = "SLICE"  # with frame threads, an error takes good ones along
            yield container, stream


def _looks_like_a_cover(stream: av.VideoStream) -> tuple[bool, bool]:
    """For those that are not marked as one."""
    return stream.frames == 1, stream.cctx.name in ("mjpeg", "png")


def _fault(start: bytes) -> str:
    if start.endswith(b"ftyp"):
        return "cut off before its index, so all of it is lost unless a repair tool rebuilds that"
    return "not a video" if start else "empty"
