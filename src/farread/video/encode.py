"""Writing pictures as an H.264 video."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2

from farread.arrays import Image
from farread.atomic import replacing


def write_video(path: Path, images: Iterable[Image], frames_per_second: float) -> None:
    """At the first picture's size, made even. The same pictures always give the same bytes."""
    remaining: Iterator[Image] = (
        cv2.copyMakeBorder(image, 0, len(image) % 2, 0, image.shape[1] % 2, cv2.BORDER_REPLICATE)
        for image in images
    )
    first, rate = next(remaining), Fraction(frames_per_second).limit_denominator(1001)
    with replacing(path) as file, av.open(file, "w", "mp4") as container:
        options = {"crf": "23", "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", rate, options)
        stream.cctx.height, stream.cctx.width = first.shape[:2]
        for image in itertools.chain([first], remaining):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
