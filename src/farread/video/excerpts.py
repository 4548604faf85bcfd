"""A few seconds from anywhere in a recording, without reading the rest of it."""

import shutil
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av

from farread.errors import InputError
from farread.video.container import open_video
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


def write_excerpt(source: Source, start_seconds: float, seconds: float, folder: Path) -> Source:
    """Into a new folder. A video's packets are copied as they are, from the keyframe before."""
    folder.mkdir()
    if source.pictures:
        first, count = (round(time * PICTURES_PER_SECOND) for time in (start_seconds, seconds))
        for number, picture in enumerate(source.pictures[first : first + count]):
            shutil.copyfile(picture, folder / f"{number}{picture.suffix}")
    else:
        try:
            _copy_packets(source, start_seconds, seconds, folder / "excerpt.mkv")
        except (av.FFmpegError, ValueError) as error:
            raise InputError(f"{source.path}: no excerpt can be cut from it ({error})") from error
    return find_sources([folder])[0]


def _copy_packets(source: Source, start_seconds: float, seconds: float, path: Path) -> None:
    with open_video(source) as (container, stream), av.open(path, "w") as out:
        copy = out.add_stream_from_template(stream, opaque=True)
        unit, pace = stream.time_base or Fraction(1), stream.guessed_rate or PICTURES_PER_SECOND
        with suppress(av.FFmpegError):  # then it starts at the beginning
            container.seek((stream.start_time or 0) + round(start_seconds / unit), stream=stream)
        first, count = None, 0
        for packet in container.demux(stream):
            if not packet.size or not (count or packet.is_keyframe):
                continue
            if packet.pts is None or packet.dts is None:
                packet.pts = packet.pts or packet.dts or round(count / pace / unit)
            first, count = packet.pts if first is None else first, count + 1
            if (packet.pts - first) * unit >= seconds:
                break
            packet.pts, packet.dts, packet.stream = max(packet.pts - first, 0), None, copy
            out.mux(packet)
