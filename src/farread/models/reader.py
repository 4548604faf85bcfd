"""A PP-OCR style reader: a network gives each step along a strip a letter or a blank (CTC)."""

from collections.abc import Sequence

import cv2
import numpy as np

from farread.arrays import Image
from farread.models.protocols import Reading
from farread.models.runtime import Network
from farread.models.settings import RAPIDOCR

ALPHABET_KEY = "character"
"""The ONNX metadata entry that lists the letters, one a line. RapidOCR looks there too."""

STRIP_HEIGHT_PX = 48
"""For networks that don't state their own."""

MAX_STRIP_WIDTH_PX = 3200

STUDENT_KEY = "farread_student"
"""The ONNX metadata entry that marks a reader which farread has trained."""


def classes_of(reader: Network) -> list[str]:
    """The blank, the alphabet and the space."""
    return ["", *reader.metadata[ALPHABET_KEY].splitlines(), " "]


def strip_height_px(reader: Network) -> int:
    return height if isinstance(height := reader.input_shape[2], int) else STRIP_HEIGHT_PX


class OnnxReader:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model)
        self._letters, self._height_px = classes_of(self._network), strip_height_px(self._network)

    def read(self, crops: Sequence[Image]) -> list[Reading]:
        # One at a time, so that a reading never depends on what else is in the picture.
        return [self._read(crop) for crop in crops]

    def _read(self, crop: Image) -> Reading:
        width = int(
            np.clip(np.ceil(self._height_px * crop.shape[1] / len(crop)), 1, MAX_STRIP_WIDTH_PX)
        )
        strip = RAPIDOCR.apply(cv2.resize(crop, (width, self._height_px)))
        padded = np.pad(strip, ((0, 0), (0, 0), (0, self._height_px + -width % 16)))
        chances = self._network(padded[None])[0]
        best = chances.argmax(1)
        starts = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._letters[letter] for letter in best[starts]).strip()
        return Reading(text, float(chances[starts, best[starts]].mean()) if text else 0.0)
