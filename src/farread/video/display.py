"""From a decoded frame to the picture that a player shows. PyAV only reports how."""

import struct
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import av
import cv2
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorTrc, VideoReformatter

from farread.arrays import Image

# The default intent would clip highlights, and with them the text on lit signs.
_TONE_MAP = ("scale", "out_transfer=bt709:out_primaries=bt709:intent=perceptual")
# That puts white at about 160, so all below is brightened again, and the highlights make do.
_BRIGHTER: dict[int, Image] = {
    curve: np.interp(range(256), (0, 160, 255), (0, white, 255)).round().astype(np.uint8)
    for curve, white in ((ColorTrc.SMPTE2084, 215), (ColorTrc.ARIB_STD_B67, 195))
}


def is_hdr(frame: av.VideoFrame) -> bool:
    return frame.color_trc in _BRIGHTER


def converted(frame: av.VideoFrame, **form: Any) -> Image:
    """On one thread, since starting more takes longer than the work."""
    return VideoReformatter().reformat(frame, threads=1, **form).to_ndarray()


def displayed_size(frame: av.VideoFrame, aspect: float) -> tuple[int, int]:
    size = round(frame.width * aspect), frame.height
    return size[::-1] if round(frame.rotation / 90) % 2 else size


def displayed(frame: av.VideoFrame, aspect: float, around: Sequence[av.VideoFrame] = ()) -> Image:
    """An interlaced frame needs the frames before and after it in `around`."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if around:
        graph = _graph(_input_of(frame), ("bwdif", "mode=send_frame"))
        for one in (around[0], frame, around[1]):
            graph.vpush(one)
        _, frame = graph.vpull(), graph.vpull()
    if (brighter := _BRIGHTER.get(frame.color_trc)) is not None:
        graph = _tone_mapper(_input_of(frame), threading.get_ident())
        graph.vpush(frame)
        mapped: Image = graph.vpull().to_ndarray()
        frame = av.VideoFrame.from_ndarray(brighter[mapped], "bgr24")
    image = converted(frame, format="bgr24", width=round(frame.width * aspect))
    if matrix is not None:
        # A stored pixel (p, q) is shown at (a p + c q, b p + d q).
        a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
        if abs(b) > abs(a):
            image, a, d = cv2.transpose(image), c, b
        for axis in (axis for axis, sign in enumerate((d, a)) if sign < 0):
            image = cv2.flip(image, axis)
    return np.ascontiguousarray(image)


@lru_cache(4)
def _tone_mapper(frames: str, _thread: int) -> Graph:
    """Kept, since its table takes seconds to build."""
    return _graph(frames, _TONE_MAP, ("format", "bgr24"))


def _input_of(frame: av.VideoFrame) -> str:
    return (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1"
        f":colorspace={frame.colorspace}:range={frame.color_range}"
    )


def _graph(frames: str, *filters: tuple[str, str]) -> Graph:
    graph = Graph()
    nodes = [graph.add(*step) for step in (("buffer", frames), *filters)]
    graph.link_nodes(*nodes, graph.add("buffersink")).configure()
    return graph
