"""farread's own point tracker. It has no weights: it predicts, then matches the clear view."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.quads import height_px, is_inside, touches, transform
from farread.tracking.points.motion import Motion
from farread.tracking.points.shake import ShakeMeter
from farread.tracking.points.view import ClearView, Match
from farread.tracking.protocols import Seed, Trail
from farread.video.frames import Frames

MIN_HEIGHT_PX = 3.5
"""A trail ends where its text gets lower than this."""

KEEP_LIKENESS = 0.7
REGAIN_LIKENESS = 0.82
"""What a match needs to go on, and to end a gap or lie far from the guess. Lower gives more
labels, and more of them on whatever hides the text."""

MIN_TEXT_LIKENESS = 0.55
TEXT_ALONE_EXTRA = 0.12
"""The text itself must be this alike too. If it beats the need by the extra, it is enough alone."""

RENEW_BELOW_LIKENESS = 0.95
RENEW_HEIGHT_PX = 10
RENEW_PART_LIKENESS = 0.8
RENEW_SEED_LIKENESS = 0.65
"""As light and angle change, the view is taken anew: but only from text that is tall enough, alike
in every part and still like its seed. Laxer, and a pole sliding over the text becomes the text."""

MAX_GAP_SECONDS = 3
MIN_RUN_FRAMES = 3
"""Fewer matches than this between two gaps are taken for chance."""


class TemplateTracker:
    def follow(self, frames: Frames, reach: range, seeds: Sequence[Seed]) -> list[Trail]:
        if not seeds:
            return []
        max_gap = round(MAX_GAP_SECONDS * frames.index.frames_per_second)
        starts = [seed.frame_index for seed in seeds]
        earlier = _sweep(frames.backward(range(reach.start, max(starts) + 1)), seeds, max_gap)
        later = _sweep(frames.forward(range(min(starts), reach.stop)), seeds, max_gap)
        return [Trail.around(*parts) for parts in zip(seeds, earlier, later, strict=True)]


@dataclass
class _Step:
    quad: Quad
    confidence: float
    shake: Floats

    @property
    def steady_quad(self) -> Quad:
        return transform(self.quad, cv2.invertAffineTransform(self.shake))


class _Follower:
    """Follows one seed in one direction."""

    def __init__(self, image: Image, seed: Seed, shake: Floats) -> None:
        self._seed_view = self._view = ClearView(image, seed.quad)
        self._motion = Motion()
        self.steps = [_Step(seed.quad, 1, shake)]
        self._motion.observe(0, self.steps[0].steady_quad)
        self.gap = 0

    def advance(self, image: Image, shake: Floats) -> bool:
        """Take the next frame. False if the text has left the picture or shrunk to nothing."""
        time = len(self.steps)
        guess = transform(self._motion.predict(time), shake)
        height, width = image.shape[:2]
        if height_px(guess) < MIN_HEIGHT_PX or not touches(guess, width, height):
            return False
        match = self._search(image, guess)
        if match is None:
            self.gap += 1
            self.steps.append(_Step(guess, 0, shake))
        else:
            match = match if self.gap else self._renew(image, match)
            self.gap = 0
            whole = is_inside(match.quad, width, height, -height_px(match.quad) / 4)
            self.steps.append(_Step(match.quad, match.likeness if whole else 0, shake))
            self._motion.observe(time, self.steps[-1].steady_quad)
        return True

    def _search(self, image: Image, guess: Quad) -> Match | None:
        height, centre = height_px(guess), guess.mean(0)
        speed_px = float(np.linalg.norm(centre - self.steps[-1].quad.mean(0)))
        near_px = 4 + 0.4 * height + 0.3 * speed_px
        if not self._motion.is_known:
            tries = [(near_px, 1.0), *((6 * near_px, zoom) for zoom in (1, 0.85, 1.15))]
        elif self.gap:
            tries = [(near_px * min(1.5 + 0.2 * self.gap, 4), 1)]
        else:
            tries = [(near_px, 1), (3 * near_px, 1)]
        for number, (radius_px, zoom) in enumerate(tries):
            match = self._view.find(image, centre + (guess - centre) * zoom, radius_px)
            is_surprise = self.gap or (number and self._motion.is_known)
            needed = REGAIN_LIKENESS if is_surprise else KEEP_LIKENESS
            text_needed = (
                MIN_TEXT_LIKENESS if match.likeness >= needed else needed + TEXT_ALONE_EXTRA
            )
            if match.text_likeness >= text_needed:
                return match
        return None

    def _renew(self, image: Image, match: Match) -> Match:
        """Take a new view if it is time, from the box that the seed's view gives where it can."""
        is_due = match.likeness < RENEW_BELOW_LIKENESS and height_px(match.quad) > RENEW_HEIGHT_PX
        if is_due and match.worst_part_likeness() > RENEW_PART_LIKENESS:
            anchored = self._seed_view.find(image, match.quad, radius_px=1)
            if anchored.text_likeness > RENEW_SEED_LIKENESS:
                match = anchored if anchored.likeness > REGAIN_LIKENESS else match
                self._view = ClearView(image, match.quad)
        return match


def _sweep(
    images: Iterator[tuple[int, Image]], seeds: Sequence[Seed], max_gap: int
) -> list[list[tuple[Quad, float]]]:
    """Follow all seeds in one pass over the frames. Gives what `Trail.around` takes."""
    waiting = defaultdict(list)
    for number, seed in enumerate(seeds):
        waiting[seed.frame_index].append(number)
    followers: dict[int, _Follower] = {}
    active: list[_Follower] = []
    meter = ShakeMeter()
    for frame_index, image in images:
        shake = meter.measure(image)
        active = [f for f in active if f.gap < max_gap and f.advance(image, shake)]
        for number in waiting.pop(frame_index, ()):
            followers[number] = _Follower(image, seeds[number], shake)
            active.append(followers[number])
        if not active and not waiting:
            break
    paths = (_mended(followers[number].steps) for number in range(len(seeds)))
    return [[(step.quad, step.confidence) for step in path[1:]] for path in paths]


def _mended(steps: list[_Step]) -> list[_Step]:
    """Drop chance matches, and redraw each gap between its two ends now that both are known."""
    edges = np.flatnonzero(np.diff([0, *(step.confidence > 0 for step in steps), 0]))
    last_seen = edges[1] - 1
    for start, stop in edges.reshape(-1, 2)[1:]:
        if stop - start < MIN_RUN_FRAMES and stop < len(steps):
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
