"""Scoring photos by area, so that boxing whole lines counts the same as boxing words."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from farread.evaluation.detection import EQUAL_PRECISION, Claim, Outcome
from farread.formats.boxes import Boxes
from farread.geometry.quads import areas, intersections, stack

COVERED_SHARE = 0.5
"""A word is found by a box that covers more of it."""

TEXT_SHARE = 0.3
"""A box is false unless more of it is text. So is one whose words a surer box has found."""


@dataclass(frozen=True)
class PhotoFigures:
    recall: float
    """Of the words, at the lowest score that keeps a precision of 0.8."""
    words: int


def score_photos(photos: Iterable[tuple[Boxes, Boxes]]) -> PhotoFigures:
    """From pairs of truth and what was found."""
    claims, word_scores = [], []
    for truth, ours in photos:
        for index in truth.keys() | ours.keys():
            known = truth.get(index, ())
            found = [box for box in ours.get(index, ()) if box.text is not None]
            found.sort(key=lambda box: -box.score)
            quads, boxes = stack(box.quad for box in known), stack(box.quad for box in found)
            shared, scores = intersections(boxes, quads), np.array([box.score for box in found])
            is_false = shared.sum(1) <= TEXT_SHARE * areas(boxes)
            is_word = np.array([box.text is not None for box in known], bool)
            covers = (shared > COVERED_SHARE * areas(quads))[:, is_word] & ~is_false[:, None]
            is_right = (covers & (covers.cumsum(0) == 1)).any(1)
            counted = np.flatnonzero(is_false | covers.any(1))
            claims += [Claim(scores[n], 0, bool(is_right[n])) for n in counted]
            word_scores += [scores[finders].max(initial=-np.inf) for finders in covers.T]
    least = Outcome((), tuple(claims)).least_score_for(EQUAL_PRECISION)
    found_count = sum(bool(score >= least) for score in word_scores)
    return PhotoFigures(found_count / max(len(word_scores), 1), len(word_scores))
