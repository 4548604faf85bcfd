"""Which of the teacher's sightings start a track."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from farread.arrays import Image, Quad
from farread.detection import Look
from farread.errors import InputError
from farread.geometry.quads import height_px, is_convex, is_inside, touches
from farread.labels import letters
from farread.models.protocols import Detection
from farread.models.settings import STOCK
from farread.recipe import Labelling

CLEAR_HEIGHT_PX = 26
"""Taller text is no clearer: it is nearer, so it is more blurred by motion."""

MIN_SEED_PX = 2

MIN_LETTERS = 2
"""One letter is what a reader makes of a pole or a wheel."""

HEIGHTS_PER_FRAME = 0.3
"""Illegible sightings that would be one word at this speed are not seeded in the same pass."""


@dataclass(frozen=True)
class Sighting:
    frame_index: int
    detection: Detection
    legible: bool

    @classmethod
    def of(cls, frame_index: int, found: Detection, settings: Labelling) -> "Sighting":
        is_word = len(letters(found.text)) >= MIN_LETTERS
        return cls(frame_index, found, is_word and found.text_score >= settings.seed_text_score)

    @property
    def is_confident(self) -> bool:
        """Whether a user of the teacher would keep it."""
        return self.detection.score >= STOCK.min_score

    @property
    def clarity(self) -> float:
        found = self.detection
        size = min(height_px(found.quad), CLEAR_HEIGHT_PX)
        return size * found.score * found.text_score**4 if self.legible else size * found.score


def check_seed(quad: Quad, image: Image, name: str) -> None:
    """For a seed that a user gives."""
    if height_px(quad) < MIN_SEED_PX or not is_convex(quad):
        raise InputError(f"{name} is not a convex quad at least {MIN_SEED_PX} px high")
    if not touches(quad, *image.shape[1::-1]):
        raise InputError(f"{name} lies outside the {image.shape[1]}×{len(image)} picture")


def whole_sightings(looks: Iterable[Look], settings: Labelling) -> list[Sighting]:
    """The detections that the frame's edge does not cut."""
    return [
        Sighting.of(look.frame_index, found, settings)
        for look in looks
        for found in look.detections
        if not look.is_quiet
        and is_inside(found.quad, *look.size, margin_px=1 + height_px(found.quad) / 5)
    ]


def choose_seeds(sightings: Iterable[Sighting]) -> list[Sighting]:
    """The clearest sighting of each word, as far as that can be told before any tracking."""
    seeds: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.clarity):
        if not any(_may_be_one_word(seed, sighting) for seed in seeds):
            seeds.append(sighting)
    return seeds


def _may_be_one_word(a: Sighting, b: Sighting) -> bool:
    frames_apart = abs(a.frame_index - b.frame_index)
    if a.legible and b.legible and frames_apart:
        return letters(a.detection.text) == letters(b.detection.text)
    distance_px = np.linalg.norm((a.detection.quad - b.detection.quad).mean(0))
    return bool(
        distance_px < height_px(a.detection.quad) * (0.5 + HEIGHTS_PER_FRAME * frames_apart)
    )
