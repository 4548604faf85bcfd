"""farread's own point tracker. It has no weights: it predicts, then matches the clear view."""

from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from farread.arrays import Quad
from farread.geometry.quads import height_px, transform
from farread.tracking.points.follower import Follower, Step
from farread.tracking.points.shake import ShakeMeter
from farread.tracking.protocols import Seed, Trail
from farread.video.frames import Frames

MAX_GAP_SECONDS = 3
MIN_RUN_FRAMES = 3
RUN_LIKENESS = 0.84
"""After a gap this long, matches are taken for chance if they are fewer, or none is this good."""


class TemplateTracker:
    def __init__(self) -> None:
        self._meters = WeakKeyDictionary[Frames, ShakeMeter]()

    def follow(self, frames: Frames, reach: range, seeds: Sequence[Seed]) -> list[Trail]:
        meter = self._meters.setdefault(frames, ShakeMeter())
        earlier, later = (_sweep(frames, meter, way, seeds) for way in (reach[::-1], reach))
        return [Trail.around(*parts) for parts in zip(seeds, earlier, later, strict=True)]


def _sweep(
    frames: Frames, meter: ShakeMeter, way: range, seeds: Sequence[Seed]
) -> list[list[tuple[Quad, float]]]:
    """Follow all seeds in one pass, over the frames that have any. For `Trail.around`."""
    max_gap, waiting = frames.index.frames_in(MAX_GAP_SECONDS), defaultdict(list)
    for number, seed in enumerate(seeds):
        waiting[seed.frame_index].append(number)
    followers: dict[int, Follower] = {}
    active: list[Follower] = []
    while waiting:
        ahead = way[min(map(way.index, waiting)) :]
        for frame_index, image, shake in meter.poses(frames.read(ahead)):
            # Those that see their word go first, so that the lost can look beside them.
            queue, active = sorted(active, key=lambda follower: follower.gap), []
            for follower in queue:
                if follower.gap < max_gap and follower.advance(image, shake, active):
                    active.append(follower)
            for number in waiting.pop(frame_index, ()):
                followers[number] = Follower(image, seeds[number].quad, shake)
                active.append(followers[number])
            if not active:
                break
    paths = (_mended(followers[number].steps) for number in range(len(seeds)))
    return [[(step.quad, step.confidence) for step in path[1:]] for path in paths]


def _mended(steps: list[Step]) -> list[Step]:
    """Drop chance matches, and redraw each gap between its two ends now that both are known."""
    edges = np.flatnonzero(np.diff([0, *(step.confidence > 0 for step in steps), 0]))
    last_seen = edges[1] - 1
    for start, stop in edges.reshape(-1, 2)[1:]:
        is_brief = stop - start < MIN_RUN_FRAMES
        is_weak = max(step.confidence for step in steps[start:stop]) < RUN_LIKENESS
        if (is_brief or is_weak) and start - last_seen > MIN_RUN_FRAMES:
            for step in steps[start:stop]:
                step.confidence = 0
            continue
        a, b = steps[last_seen], steps[start]
        # Weighing each end by its distance gives the path of a steady speed through space.
        for time in range(last_seen + 1, start):
            weight_a = (start - time) / height_px(a.quad)
            weight_b = (time - last_seen) / height_px(b.quad)
            steady = weight_a * a.steady_quad + weight_b * b.steady_quad
            steps[time].quad = transform(steady / (weight_a + weight_b), steps[time].shake)
        last_seen = stop - 1
    return steps
