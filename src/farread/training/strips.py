"""A reader's examples: tracked words at every distance, and rendered ones shrunk to far sizes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.geometry.kernels import padded
from farread.geometry.quads import FAR_PX, grow, height_px, is_inside, rectify, sides_px
from farread.rendering.glyphs import draw_glyphs
from farread.rendering.posters import inks
from farread.rendering.words import draw_sign
from farread.sampling.scenes import Scene
from farread.training.wear import degrade, recolour

TRACKED_SHARE = 0.35
"""A few hundred words are soon learnt by heart, so most examples are rendered."""

GLYPH_SHARE = 0.2
"""These many show made-up characters and have no text, so that the teacher's reading is kept."""

MIN_TAUGHT_PX = 6
"""Nothing can be read from a lower word, and teaching it would teach guessing."""

RENDERED_HEIGHTS_PX = (7, 28)


@dataclass(frozen=True)
class Example:
    """A word with its surroundings. `quad` is its label there."""

    image: Image
    quad: Quad
    text: str


class Strips:
    def __init__(self, scenes: Sequence[Scene], alphabet: Iterable[str]) -> None:
        known = set(alphabet)
        tracks = defaultdict(list)
        for scene in scenes:
            image = None
            for label in scene.labels:
                is_whole = is_inside(label.quad, *scene.crop.size)
                is_legible = label.text and known >= set(label.text)
                if is_whole and is_legible and height_px(label.quad) >= MIN_TAUGHT_PX:
                    image = scene.crop.image() if image is None else image
                    example = _cut_out(image, label.quad, label.text)
                    tracks[scene.recording, label.track_id, label.text].append(example)
        self._tracks = list(tracks.values())
        self._inks = [(text, ink) for text, ink in inks() if known >= set(text)]

    def draw(self, rng: np.random.Generator) -> tuple[Image, str]:
        """An upright crop, as a detector might cut it, and its text."""
        if (kind := rng.random()) < TRACKED_SHARE and self._tracks:
            track = self._tracks[rng.integers(len(self._tracks))]
            example = track[rng.integers(len(track))]
            height = height_px(example.quad)
            if height > FAR_PX and rng.random() < 0.5:
                example = _shrunk(example, rng.uniform(0.6 * FAR_PX, height), rng)
        else:
            if kind > 1 - GLYPH_SHARE or not self._inks:
                text, ink, larger = "", draw_glyphs(int(rng.integers(2, 5)), rng), 1.5
            else:
                (text, ink), larger = self._inks[rng.integers(len(self._inks))], 1
            sign = draw_sign([(text, ink)], rng, contrast=50)
            height = larger * float(np.exp(rng.uniform(*np.log(RENDERED_HEIGHTS_PX))))
            label = grow(sign.words[0].quad, -0.08 * len(ink))
            example = _shrunk(Example(sign.image, label, text), height, rng)
        height = height_px(example.quad)
        box = example.quad + (padded(example.quad) - example.quad) * rng.uniform(0, 1.4)
        box = box + rng.normal(0, 0.04 * height, (4, 2))
        return recolour(rectify(example.image, box.astype(np.float32)), rng), example.text


def _cut_out(image: Image, quad: Quad, text: str) -> Example:
    margin = min(sides_px(quad))
    left, top = np.maximum(quad.min(0) - margin, 0).astype(int)
    right, bottom = (quad.max(0) + margin).astype(int)
    return Example(
        image[top:bottom, left:right].copy(), quad - np.array([left, top], np.float32), text
    )


def _shrunk(example: Example, height: float, rng: np.random.Generator) -> Example:
    old = np.array(example.image.shape[1::-1])
    zoom = height / height_px(example.quad) * np.array([rng.uniform(0.7, 1.1), 1])
    new = np.maximum(np.round(old * zoom), 1).astype(int)
    small = cv2.resize(example.image, new.tolist(), interpolation=cv2.INTER_AREA)
    worn = degrade(small, rng, max_blur_px=0.5 + 0.06 * height)
    return Example(worn, (example.quad * new / old).astype(np.float32), example.text)
