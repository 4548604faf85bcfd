"""Following one word in one direction, a frame at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.quads import (
    areas,
    height_px,
    is_convex,
    is_inside,
    sides_px,
    touches,
    transform,
)
from farread.tracking.points.motion import Motion
from farread.tracking.points.view import ClearView, Match

MIN_HEIGHT_PX = 3.5
"""A trail ends where its text gets lower than this."""

KEEP_LIKENESS = 0.65
REGAIN_LIKENESS = 0.78
"""What a match needs to go on, and to end a gap or lie far from the guess. Lower gives more
labels, and more of them on whatever hides the text."""

SURE_LIKENESS = 0.88
BETTER_BY = 0.03
"""A match this good ends the search. Otherwise a less likely place wins if it is better by this."""

MIN_TEXT_LIKENESS = 0.55
TEXT_ALONE_EXTRA = 0.12
"""The text itself must be this alike too. If it beats the need by the extra, it is enough alone."""

PART_LIKENESS = 0.2
"""Text with a third that is less alike is partly covered: it is followed, but makes no label."""

SMUDGE_PX = 6
"""Lower text looks like any smudge, so once it is lost it is looked for only where it should be."""

MAX_CHANGE = 1.5
"""No side of a match is longer or shorter than the guess's by more than this factor."""

MAX_TINT = 0.06
"""Correlation is blind to the colour of a sign, so that is checked apart."""

RENEW_BELOW_LIKENESS = 0.95
RENEW_HEIGHT_PX = 10
RENEW_PART_LIKENESS = 0.8
RENEW_SEED_LIKENESS = 0.65
"""As light and angle change, the view is taken anew: but only from text that is tall enough, alike
in every part and still like its seed. Laxer, and a pole sliding over the text becomes the text."""

NEIGHBOUR_HEIGHTS = 5
"""A word this near is likely on the same sign."""

FIRST_ZOOMS = (1, 0.93, 1.07, 0.85, 1.17, 0.75)
"""Tried until the word's motion is known, about the frame's centre: travel looks like that."""

EAGER_FRAMES = 4
"""Once a word has been lost for longer, it is looked for only in every other frame."""

SETTLED_STEPS = 3
"""After this many, the motion foretells the word's size better than a poor match can."""


@dataclass
class Step:
    quad: Quad
    confidence: float
    shake: Floats

    @property
    def steady_quad(self) -> Quad:
        return transform(self.quad, cv2.invertAffineTransform(self.shake))


@dataclass(frozen=True)
class _Try:
    quad: Quad
    radius_px: float
    needed_likeness: float
    firm: bool = False

    def accepts(self, match: Match) -> bool:
        alone = self.needed_likeness + TEXT_ALONE_EXTRA
        needed = MIN_TEXT_LIKENESS if match.likeness >= self.needed_likeness else alone
        change = np.divide(sides_px(match.quad), sides_px(self.quad))
        is_plausible = is_convex(match.quad) and np.maximum(change, 1 / change).max() < MAX_CHANGE
        return is_plausible and match.text_likeness >= needed and match.tint() < MAX_TINT


class Follower:
    def __init__(self, image: Image, quad: Quad, shake: Floats) -> None:
        self._seed_view = self._view = ClearView(image, quad)
        self._frame_size = (image.shape[1], len(image))
        self._motion = Motion()
        self.steps = [Step(quad, 1, shake)]
        self._motion.observe(0, self.steps[0].steady_quad)
        self.gap = 0

    def advance(self, image: Image, shake: Floats, others: Sequence["Follower"]) -> bool:
        """Take the next frame, which `others` have taken. False if the word is gone for good."""
        time = len(self.steps)
        if (steady_guess := self._motion.predict(time)) is None:
            return False
        guess = transform(steady_guess, shake)
        if height_px(guess) < MIN_HEIGHT_PX or not touches(guess, *self._frame_size):
            return False
        beside = self._beside(others) if self.gap else None
        rests = self.gap > EAGER_FRAMES and self.gap % 2
        match = None if rests else self._search(image, self._tries(guess, beside))
        if match is None:
            self.gap += 1
            self.steps.append(Step(guess if beside is None else beside, 0, shake))
        else:
            match = match if self.gap else self._renew(image, match)
            self.gap = 0
            whole = is_inside(match.quad, *self._frame_size, -height_px(match.quad) / 4)
            whole &= match.likeness > SURE_LIKENESS or match.worst_part_likeness() > PART_LIKENESS
            self.steps.append(Step(match.quad, match.likeness if whole else 0, shake))
            self._motion.observe(time, self.steps[-1].steady_quad)
        return True

    def _beside(self, others: Sequence["Follower"]) -> Quad | None:
        """Where a lost word is if it kept its place beside the nearest word that is still seen."""
        back, last = self.gap + 2, self.steps[-self.gap - 1].quad
        moves = [
            (other.steps[-back].quad, other.steps[-1].quad)
            for other in others
            if not other.gap and len(other.steps) >= back and other.steps[-back].confidence
        ]
        distances = [np.linalg.norm((then - last).mean(0)) for then, _ in moves]
        if not moves or min(distances) > NEIGHBOUR_HEIGHTS * height_px(last):
            return None
        then, now = moves[np.argmin(distances)]
        zoom = np.sqrt(areas(now[None]) / areas(then[None]))
        return np.asarray(now.mean(0) + (last - then.mean(0)) * zoom, np.float32)

    def _search(self, image: Image, tries: Iterator[_Try]) -> Match | None:
        best = None
        for attempt in tries:
            match = self._view.find(image, attempt.quad, attempt.radius_px, firm=attempt.firm)
            if attempt.accepts(match) and (
                best is None or match.likeness > best.likeness + BETTER_BY
            ):
                best = match
            if best and best.likeness >= SURE_LIKENESS:
                break
        return best

    def _tries(self, guess: Quad, beside: Quad | None) -> Iterator[_Try]:
        """Where to look for the word, the likeliest place first."""
        speed_px = float(np.linalg.norm((guess - self.steps[-1].quad).mean(0)))
        near_px = 4 + 0.4 * height_px(guess) + 0.3 * speed_px
        if beside is not None:
            yield _Try(beside, 2 + 0.3 * height_px(beside), KEEP_LIKENESS)
        if not self._motion.is_known:
            middle = np.array(self._frame_size, np.float32) / 2
            needed = REGAIN_LIKENESS if self.gap else KEEP_LIKENESS
            for zoom in FIRST_ZOOMS:
                yield _Try(
                    middle + (guess - middle) * zoom ** (1 + self.gap / 4), 2 * near_px, needed
                )
            yield _Try(guess, 6 * near_px, needed)
        elif self.gap:
            widening = min(1.5 + 0.4 * self.gap, 8) if height_px(guess) > SMUDGE_PX else 0.5
            yield _Try(guess, near_px * widening, REGAIN_LIKENESS)
        else:
            yield _Try(guess, near_px, KEEP_LIKENESS, firm=len(self.steps) > SETTLED_STEPS)
            yield _Try(guess, 3 * near_px, REGAIN_LIKENESS)

    def _renew(self, image: Image, match: Match) -> Match:
        """Take a new view if it is time, from the box that the seed's view gives where it can."""
        is_due = match.likeness < RENEW_BELOW_LIKENESS and height_px(match.quad) > RENEW_HEIGHT_PX
        if is_due and match.worst_part_likeness() > RENEW_PART_LIKENESS:
            anchored = self._seed_view.find(image, match.quad, radius_px=1)
            if anchored.text_likeness > RENEW_SEED_LIKENESS:
                match = anchored if anchored.likeness > REGAIN_LIKENESS else match
                self._view = ClearView(image, match.quad)
        return match
