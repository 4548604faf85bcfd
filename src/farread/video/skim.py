"""Listing a file's frames, from its packets where they can be trusted."""

import bisect
import itertools
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

import av
import numpy as np
from av.container import InputContainer

from farread.stopping import check_stop
from farread.video.container import open_video
from farread.video.decode import decode, frame_of
from farread.video.glimpses import GLIMPSE_SECONDS, Glimpse
from farread.video.sources import Source
from farread.video.timeline import Timeline

PICTURES_PER_SECOND = 15
"""The pace assumed for a folder of frames, which states none."""

FRAME_A_PACKET = ("h264", "hevc", "av1", "vp9", "mjpeg", "prores")
"""Other codecs have packets that show no frame, and interlaced video may have two for one."""

CHECKED_FRAMES = 32
"""So many are decoded, to see that they come in the order of their packets' stamps."""

SLACK_SECONDS = 0.25
"""A whole file may end this much sooner than its header says."""


@dataclass(frozen=True)
class Outline:
    timeline: Timeline
    glimpses: dict[int, Glimpse]
    """By frame index."""
    is_cut_off: bool = False
    promised_frames: int = 0
    """What the header of a file that is cut off says it had, if it says."""


@dataclass
class _Packets:
    stamps: list[int | None] = field(default_factory=list)
    keys: set[int | None] = field(default_factory=set)
    glimpses: dict[int | None, Glimpse] = field(default_factory=dict)
    whole_until: int | None = None
    """Frames come out of order, but none that is missing from the end is shown before this."""
    end_seconds: float = 0
    breaks_off: bool = False
    is_interlaced: bool = False


def skim(source: Source) -> Outline:
    """The source must have a frame that decodes."""
    if source.pictures:
        numbers = tuple(range(len(source.pictures)))
        pace: float = PICTURES_PER_SECOND
        return Outline(Timeline(len(numbers), pace, numbers, 1 / pace, numbers, numbers), {})
    with open_video(source) as (container, stream):
        packets = _read_packets(source, container, stream)
        unit, pace = float(stream.time_base or 0), float(stream.guessed_rate or PICTURES_PER_SECOND)
        lost_seconds = (container.duration or 0) / av.time_base - packets.end_seconds
        is_short = lost_seconds > max(SLACK_SECONDS, 3 / pace)
        is_cut_off = is_short or packets.breaks_off or _ends_mid_packet(container)
        promised = stream.frames or is_short * round(len(packets.stamps) + lost_seconds * pace)
        is_plain = stream.cctx.codec.canonical_name in FRAME_A_PACKET and not packets.is_interlaced
    stamps: Sequence[int | None] | None = _shown(source, packets, is_cut_off) if is_plain else None
    if stamps is None:
        stamps, keyframes, glimpses = _decoded(source, round(pace * GLIMPSE_SECONDS) or 1)
    else:
        keyframes = [n for n, stamp in enumerate(stamps) if stamp in packets.keys]
        glimpses = {n: packets.glimpses[s] for n, s in enumerate(stamps) if s in packets.glimpses}
    ordered, key_stamps = _if_rising(stamps), _if_rising(stamps[n] for n in keyframes)
    if len(ordered) > 1:
        pace = _pace(np.diff(ordered) * unit)
    seekable = tuple(keyframes) if key_stamps else ()
    timeline = Timeline(len(stamps), pace, ordered, unit, seekable, key_stamps)
    return Outline(timeline, glimpses, is_cut_off, promised * is_cut_off)


def _read_packets(source: Source, container: InputContainer, stream: av.VideoStream) -> _Packets:
    """It decodes only a keyframe now and then, each alone."""
    found, glimpsed_at = _Packets(), -np.inf
    try:
        for packet in container.demux():
            check_stop()
            unit = float(packet.time_base or 0)
            seconds = (packet.pts or packet.dts or 0) * unit
            found.end_seconds = max(found.end_seconds, seconds + (packet.duration or 0) * unit)
            if packet.stream is not stream or not packet.size or packet.is_discard:
                continue
            found.stamps.append(packet.pts)
            found.whole_until, found.breaks_off = packet.dts, packet.is_corrupt
            if packet.is_keyframe:
                found.keys.add(packet.pts)
            if packet.is_keyframe and seconds - glimpsed_at > 0.9 * GLIMPSE_SECONDS:
                with suppress(av.FFmpegError):
                    for frame in (*stream.decode(packet), *stream.decode(None))[:1]:
                        found.glimpses[packet.pts] = Glimpse.of(frame_of(source, stream, frame))
                        found.is_interlaced |= frame.interlaced_frame
                        glimpsed_at = seconds
                stream.cctx.flush_buffers()
    except av.FFmpegError:
        found.breaks_off = True
    return found


def _ends_mid_packet(container: InputContainer) -> bool:
    """A transport stream has no header, so this is its only sign of being cut off."""
    size = container.size or 0
    return container.format.name == "mpegts" and all(size % packet for packet in (188, 192, 204))


def _shown(source: Source, packets: _Packets, is_cut_off: bool) -> list[int] | None:
    """The stamps of the frames that a player shows, or None if only decoding can tell."""
    with closing(decode(source)) as frames:
        first = _if_rising(frame.stamp for frame in itertools.islice(frames, CHECKED_FRAMES))
    stamps = sorted({stamp for stamp in packets.stamps if stamp is not None})
    if not (first and len(stamps) == len(packets.stamps) and set(first) <= set(stamps)):
        return None
    if not _if_rising(stamp for stamp in packets.stamps if stamp in packets.keys):
        return None
    stop = len(stamps)
    if is_cut_off:
        stop = bisect.bisect_left(stamps, packets.whole_until or stamps[-1])
    start = stamps.index(first[0])
    return stamps[start : max(stop, start + 1)]


def _decoded(source: Source, stride: int) -> tuple[list[int | None], list[int], dict[int, Glimpse]]:
    stamps, keyframes, glimpses = [], [], {}
    for number, frame in enumerate(decode(source)):
        check_stop()
        stamps.append(frame.stamp)
        if frame.is_key:
            keyframes.append(number)
        if number % stride == 0:
            glimpses[number] = Glimpse.of(frame)
    return stamps, keyframes, glimpses


def _if_rising(stamps: Iterable[int | None]) -> tuple[int, ...]:
    """Nothing if one is missing or out of order."""
    listed = list(stamps)
    known = tuple(stamp for stamp in listed if stamp is not None)
    is_rising = len(known) == len(listed) and all(a < b for a, b in itertools.pairwise(known))
    return known if is_rising else ()


def _pace(gaps_seconds: np.ndarray) -> float:
    """From the usual gaps. Their mean, since Matroska rounds each to a millisecond."""
    usual = np.quantile(gaps_seconds, 0.5, method="lower")
    return round(1 / float(gaps_seconds[np.abs(gaps_seconds / usual - 1) < 0.2].mean()), 2) or 0.01
