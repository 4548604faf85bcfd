"""A few seconds from anywhere in a recording, without reading the rest of it."""

import itertools
import shutil
from fractions import Fraction
from pathlib import Path

import av

from farread.errors import InputError
from farread.video.container import open_video
from farread.video.decode import check_decodes
from farread.video.skim import PICTURES_PER_SECOND, skim
from farread.video.sources import Source, find_sources


def length_seconds(source: Source) -> float:
    """By the header, where there is one."""
    if not source.pictures:
        with open_video(source) as (container, _):
            if container.duration:
                return float(container.duration / av.time_base)
    timeline = skim(source).timeline
    return timeline.frame_count / timeline.frames_per_second


def write_excerpt(
    source: Source, start_seconds: float, seconds: float, folder: Path
) -> Source | None:
    """Into a new folder. None if nothing there can be decoded."""
    folder.mkdir()
    try:
        if source.pictures:
            first, count = (round(time * PICTURES_PER_SECOND) for time in (start_seconds, seconds))
            for number, picture in enumerate(source.pictures[first : first + count]):
                shutil.copyfile(picture, folder / f"{number}{picture.suffix}")
        else:
            _copy_packets(source, start_seconds, seconds, folder / "excerpt.mkv")
        check_decodes(excerpt := find_sources([folder])[0])
    except (av.FFmpegError, ValueError, InputError):
        return None
    return excerpt


def _copy_packets(source: Source, start_seconds: float, seconds: float, path: Path) -> None:
    """As they are, from a keyframe near the start."""
    with open_video(source) as (container, stream), av.open(path, "w") as out:
        copy = out.add_stream_from_template(stream, opaque=True)
        unit, pace = stream.time_base or Fraction(1), stream.guessed_rate or PICTURES_PER_SECOND
        if container.duration and start_seconds:
            container.seek((stream.start_time or 0) + round(start_seconds / unit), stream=stream)
        skipped = 0 if container.duration else round(start_seconds * pace)  # a bare stream
        packets = itertools.islice((p for p in container.demux(stream) if p.size), skipped, None)
        first = None
        for count, packet in enumerate(itertools.dropwhile(lambda p: not p.is_keyframe, packets)):
            stamp = (
                packet.pts if packet.pts is not None else packet.dts or round(count / pace / unit)
            )
            first = stamp if first is None else first
            if (stamp - first) * unit >= seconds:
                break
            packet.pts, packet.dts, packet.stream = max(stamp - first, 0), None, copy
            out.mux(packet)
