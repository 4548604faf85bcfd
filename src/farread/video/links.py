"""A dashcam writes one take as many files. This finds which file goes on from which."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from farread.video.glimpses import Glimpse
from farread.video.sources import Source, natural_order
from farread.video.timeline import Cursor, Timeline

MAX_OVERLAP_SECONDS = 3
"""Many dashcams start a file with the last second or so of the one before."""

MAX_GAP_SECONDS = 0.4
"""The picture may change over the join as much as it does in this time after it."""

MAX_CHANGE = 0.4
"""But never more, however fast the camera moves."""

NOISE_CHANGE = 0.002
"""What two encodings of one picture differ by."""


@dataclass(frozen=True)
class Link:
    overlap: int | None
    """How many frames the second file repeats of the first. None if it does not go on from it."""


def likely_pairs(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Neighbours among the names of a folder that differ only in digits, as one camera's do."""
    cameras = defaultdict(list)
    for path in sorted(paths, key=natural_order):
        name = PurePath(path)
        cameras[name.parent, re.sub(r"[0-9]+", "0", name.name.casefold())].append(path)
    for files in cameras.values():
        yield from itertools.pairwise(files)


def find_link(before: tuple[Source, Timeline], after: tuple[Source, Timeline]) -> Link:
    (_, first), (_, second) = before, after
    if (frame := Cursor(*before).read(first.frame_count - 1)) is None:
        return Link(None)
    count = min(second.frames_in(MAX_OVERLAP_SECONDS), first.frame_count, second.frame_count)
    last, frames = Glimpse.of(frame), map(Cursor(*after).read, range(count))
    head = [Glimpse.of(one) for one in itertools.takewhile(bool, frames) if one]
    if len(head) < 2:
        return Link(None)
    changes = [last.change_to(glimpse) for glimpse in head]
    best = changes.index(min(changes))
    step = head[best].change_to(head[best - 1 if best else 1])
    if changes[best] < min(step / 2, MAX_CHANGE):
        return Link(best + 1)
    gap = head[0].change_to(head[min(second.frames_in(MAX_GAP_SECONDS), len(head) - 1)])
    return Link(0 if changes[0] <= min(gap + NOISE_CHANGE, MAX_CHANGE) else None)
