"""Writing pictures as an H.264 video."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import av

from farread.arrays import Image
from farread.atomic import replacing


def write_video(path: Path, images: Iterable[Image], frames_per_second: int) -> None:
    """The pictures' sides must be even. The same pictures always give the same bytes."""
    remaining = iter(images)
    first = next(remaining)
    with replacing(path) as file, av.open(file, "w", "mp4") as container:
        options = {"crf": "23", "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", frames_per_second, options)
        stream.cctx.height, stream.cctx.width = first.shape[:2]
        for image in itertools.chain([first], remaining):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
