"""Writing video in the forms that cameras and people do."""

from fractions import Fraction

import av
import numpy as np

FAST = {
    "libx264": {"preset": "veryfast", "crf": "16"},
    "libx265": {"preset": "ultrafast", "crf": "14", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "12", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "14"},
    "mjpeg": {"qmin": "2", "qmax": "2"},
}


def encode(
    path, images, codec="libx264", *, muxing=None, first=None, prepare=None, stamps=None, **options
):
    """15 frames a second, unless `stamps` has each one's milliseconds.

    `first` may add streams before the video's, and gives their packets. `prepare` gets the video's.
    """
    frames = [
        av.VideoFrame.from_ndarray(np.ascontiguousarray(one), "bgr24")
        if isinstance(one, np.ndarray)
        else one
        for one in images
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", container_options=muxing) as container:
        packets = first(container) if first else []
        pixel_format = options.pop("pix_fmt", "yuvj420p" if codec == "mjpeg" else "yuv420p")
        stream = container.add_stream(codec, 15, FAST.get(codec, {}) | options)
        stream.cctx.width, stream.cctx.height = frames[0].width, frames[0].height
        stream.cctx.pix_fmt = pixel_format
        stream.cctx.time_base = unit = Fraction(1, 1000 if stamps else 15)
        if prepare:
            prepare(stream)
        container.mux(packets() if packets else [])
        for stamp, frame in zip(stamps or range(len(frames)), frames, strict=True):
            frame.pts, frame.time_base = stamp, unit
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def sound(container):
    stream = container.add_stream("aac", 8000, layout="mono")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.float32), "fltp", "mono")
    silence.sample_rate, silence.pts = 8000, 0
    return lambda: stream.encode(silence) + stream.encode(None)


def cover(container, marked=True):
    stream = container.add_stream("mjpeg", 1)
    stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 64, 64, "yuvj420p"
    if marked:
        stream.disposition = av.stream.Disposition.attached_pic
    picture = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "bgr24")
    return lambda: stream.encode(picture) + stream.encode(None)


def cut_off(path, share):
    """As by a loss of power."""
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path
