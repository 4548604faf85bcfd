"""What is noted of a recording once: its frames, cuts, parked stretches and damage."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from farread.errors import InputError
from farread.stopping import check_stop
from farread.video.decode import check_decodes
from farread.video.glimpses import CUT_CHANGE, GLIMPSE_SECONDS, Glimpse, find_cuts, find_still
from farread.video.skim import Outline, skim
from farread.video.sources import Source
from farread.video.timeline import Cursor, Timeline

MAX_UNSEEN_SECONDS = 5
"""The frames between two glimpses are decoded if those are farther apart, or differ by a cut."""

MIN_PARKED_SECONDS = 10
"""Tracks may cross a shorter stop."""


@dataclass(frozen=True)
class Index(Timeline):
    size: tuple[int, int] = (0, 0)
    """Of the first frame, as displayed."""
    cuts: tuple[int, ...] = ()
    """The frames that start a new shot or a new picture size."""
    parked: tuple[tuple[int, int], ...] = ()
    """The start and stop of each stretch in which nothing moves."""
    damage: str = ""
    """What is lost of the recording, if anything."""


def build_index(source: Source) -> Index:
    check_decodes(source)
    outline = skim(source)
    timeline, glimpses = outline.timeline, dict(outline.glimpses)
    cursor, stride = Cursor(source, timeline), timeline.frames_in(GLIMPSE_SECONDS)
    changes, lost, last = {}, set(), None
    for span in _spans_to_decode(outline):
        for frame_index in span:
            check_stop()
            if (frame := cursor.read(frame_index)) is None:
                lost.add(frame_index)
                continue
            glimpse = Glimpse.of(frame)
            if last is not None and last[0] >= span.start and last[0] != frame_index:
                changes[frame_index] = last[1].change_to(glimpse)
            if last is None or frame_index % stride == 0:
                glimpses[frame_index] = glimpse
            last = frame_index, glimpse
    if last is None:
        raise InputError(f"{source.path}: it has no frame that can be decoded")
    count, glimpses[last[0]] = last[0] + 1, last[1]
    return Index(
        **vars(replace(timeline, frame_count=count, stamps=timeline.stamps[:count])),
        size=glimpses[min(glimpses)].size,
        cuts=find_cuts(changes),
        parked=find_still(glimpses, timeline.frames_in(MIN_PARKED_SECONDS)),
        damage=_damage(source, outline, count, sorted(lost)),
    )


def _spans_to_decode(outline: Outline) -> Iterator[range]:
    """Those that may hide a cut, and the last, to see where the file really ends."""
    timeline, glimpses = outline.timeline, outline.glimpses
    seen, longest = sorted({0, *glimpses}), timeline.frames_in(MAX_UNSEEN_SECONDS)
    for a, b in itertools.pairwise(seen):
        is_unseen = a not in glimpses or b - a > longest
        if is_unseen or glimpses[a].change_to(glimpses[b]) > CUT_CHANGE:
            yield range(a, b + 1)
    yield range(seen[-1], timeline.frame_count)


def _damage(source: Source, outline: Outline, count: int, lost: list[int]) -> str:
    timeline, faults = outline.timeline, []
    if holes := lost if source.pictures else [index for index in lost if index < count]:
        first = source.pictures[holes[0]].name if source.pictures else f"frame {holes[0] + 1:,}"
        faults.append(f"{len(holes):,} of its frames can't be decoded, from {first}")
    if not source.pictures and (outline.is_cut_off or count < timeline.frame_count):
        promised = outline.promised_frames or (0 if outline.is_cut_off else timeline.frame_count)
        seconds = (missing := promised - count) / timeline.frames_per_second
        loss = f"{missing:,} more ({seconds:,.1f} s) are lost"
        loss = loss if missing > 0 else "does not say how many more it had"
        faults.append(f"it is cut off after {count:,} frames, and {loss}")
    return "; ".join(faults)
