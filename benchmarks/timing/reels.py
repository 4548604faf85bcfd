"""The footage that is timed. It is made from `street/test`, which nothing was tuned to."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2

from farread.arrays import Image
from farread.formats.icdar import read_icdar, write_icdar
from farread.video.decode import decode
from farread.video.sources import Source

RATE = 15
ZOOMS = {"720p": 1, "4K": 3}
SHORT_FRAMES = 5 * RATE
REELS = [f"{size}-{length}" for size in ZOOMS for length in ("short", "long")]


@dataclass(frozen=True)
class Reel:
    path: Path
    frame_count: int
    truth: Path
    """Of its first shot, as far as that goes forward."""

    def some_frames(self, count: int) -> list[Image]:
        step = self.frame_count // count
        return [f.pixels() for f in itertools.islice(decode(Source(self.path)), 0, None, step)]


def make_reel(name: str, clips: Path, out: Path, loops: int = 1) -> Reel:
    """A short one is five seconds of one clip. A long one is two, each played to and fro."""
    size, length = name.split("-")
    first, second, *_ = sorted(clips.glob("*.mp4"))
    shots = [[frame.pixels() for frame in decode(Source(path))] for path in (first, second)]
    skipped = len(shots[0]) - SHORT_FRAMES if length == "short" else 0
    images = shots[0][skipped:] if skipped else [one for s in shots for one in s + s[::-1]]
    zoom, path = ZOOMS[size], out / f"{name}-{loops}.mp4"
    reel = Reel(path, loops * len(images), path.with_suffix(".xml"))
    if not path.exists():
        write_looped(path, (cv2.resize(one, None, fx=zoom, fy=zoom) for one in images), RATE, loops)
        truth = read_icdar(first.with_name(f"{first.stem}_GT.xml"))
        frames = ((n - skipped, truth[n]) for n in sorted(truth) if n >= skipped)
        write_icdar(
            reel.truth, ((n, [replace(b, quad=b.quad * zoom) for b in bs]) for n, bs in frames)
        )
    return reel


def write_looped(
    path: Path, images: Iterable[Image], rate: int, loops: int, **options: str
) -> Path:
    """With a keyframe every second. Encoding is slow, so each loop has the same packets."""
    remaining: Iterator[Image] = iter(images)
    first = next(remaining)
    with av.open(path, "w") as container:
        settings = {"preset": "ultrafast", "g": str(rate), "coder": "1"} | (
            options or {"crf": "20"}
        )
        stream = container.add_stream("libx264", rate, settings)
        stream.cctx.height, stream.cctx.width = first.shape[:2]
        frames = (
            av.VideoFrame.from_ndarray(i, "bgr24") for i in itertools.chain([first], remaining)
        )
        packets = [p for frame in itertools.chain(frames, [None]) for p in stream.encode(frame)]
        for number, packet in enumerate(packets * loops):
            copy = av.Packet(bytes(packet))
            copy.stream, copy.time_base = stream, packet.time_base
            copy.pts = copy.dts = number
            copy.is_keyframe = packet.is_keyframe
            container.mux(copy)
    return path
