"""Which of the teacher's sightings are clear enough to start a track."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from farread.detection import Look
from farread.geometry.quads import height_px, is_inside
from farread.models.protocols import Detection
from farread.models.settings import STOCK
from farread.recipe import Labelling

CLEAR_HEIGHT_PX = 32
"""Taller text is no clearer: it is nearer, so it is more blurred by motion."""

MIN_LETTERS = 2
"""One letter is what a reader makes of a pole or a wheel."""


@dataclass(frozen=True)
class Sighting:
    frame_index: int
    detection: Detection
    legible: bool

    @property
    def clarity(self) -> float:
        found = self.detection
        size = min(height_px(found.quad), CLEAR_HEIGHT_PX)
        return size * found.score * found.text_score**4 if self.legible else size * found.score


def letters(text: str) -> str:
    """What two readings must share to count as the same."""
    return "".join(filter(str.isalnum, text.casefold()))


def confident_sightings(looks: Iterable[Look], settings: Labelling) -> list[Sighting]:
    """The detections that a user would keep, unless the frame's edge cuts them."""
    return [
        Sighting(look.frame_index, found, _is_legible(found, settings))
        for look in looks
        for found in look.detections
        if found.score >= STOCK.min_score and is_inside(found.quad, *look.size, margin_px=1)
    ]


def choose_seeds(sightings: Iterable[Sighting]) -> list[Sighting]:
    """For each transcript, its sightings in the frame that shows it best.

    That is about one seed a word, before any tracking can tell which sightings belong together.
    Illegible sightings count as one transcript.
    """
    by_text = defaultdict(list)
    for sighting in sightings:
        by_text[letters(sighting.detection.text) if sighting.legible else ""].append(sighting)
    seeds = []
    for group in by_text.values():
        best = max(group, key=lambda sighting: sighting.clarity)
        seeds += [sighting for sighting in group if sighting.frame_index == best.frame_index]
    return seeds


def _is_legible(found: Detection, settings: Labelling) -> bool:
    is_word = len(letters(found.text)) >= MIN_LETTERS
    return is_word and found.text_score >= settings.seed_text_score
