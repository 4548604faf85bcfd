"""A PP-OCR style reader: a network gives each step along a strip a letter or a blank (CTC)."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from farread.arrays import Floats, Image
from farread.models.engines.choice import open_network
from farread.models.engines.protocol import SINGLY, Network, Pace
from farread.models.protocols import Reading
from farread.models.settings import RAPIDOCR

ALPHABET_KEY = "character"
"""The ONNX metadata entry that lists the letters, one a line. RapidOCR looks there too."""

STRIP_HEIGHT_PX = 48
"""For networks that don't state their own."""

MAX_STRIP_WIDTH_PX = 3200

WIDTH_STEP_PX = 16
GPU_BATCH, GPU_MIN_WIDTH_PX = 8, 256
"""A GPU takes 350 ms over each new input shape, and next to nothing over padding."""

STUDENT_KEY = "farread_student"
"""The ONNX metadata entry that marks a reader which farread has trained."""


def classes_of(reader: Network) -> list[str]:
    """The blank, the alphabet and the space."""
    return ["", *reader.metadata[ALPHABET_KEY].splitlines(), " "]


def strip_height_px(reader: Network) -> int:
    return reader.input_height or STRIP_HEIGHT_PX


class OnnxReader:
    def __init__(self, model: bytes, pace: Pace = SINGLY) -> None:
        self._network = open_network(model, pace)
        self._letters, self._height_px = classes_of(self._network), strip_height_px(self._network)

    def read(self, crops: Sequence[Image]) -> list[Reading]:
        """A strip is padded by its own width alone, so its reading never depends on the others."""
        strips, by_width = list(map(self._strip, crops)), defaultdict(list)
        readings: dict[int, Reading] = {}
        for number, strip in enumerate(strips):
            by_width[self._padded_px(strip.shape[2])].append(number)
        size = GPU_BATCH if self._network.is_on_gpu else 1
        for width, numbers in by_width.items():
            for group in (numbers[start : start + size] for start in range(0, len(numbers), size)):
                batch = np.zeros((size, 3, self._height_px, width), np.float32)
                for row, number in zip(batch, group, strict=False):
                    row[..., : strips[number].shape[2]] = strips[number]
                readings.update(zip(group, map(self._reading, self._network(batch)), strict=False))
        return [readings[number] for number in range(len(crops))]

    def _strip(self, crop: Image) -> Floats:
        width = np.clip(np.ceil(self._height_px * crop.shape[1] / len(crop)), 1, MAX_STRIP_WIDTH_PX)
        return RAPIDOCR.apply(cv2.resize(crop, (int(width), self._height_px)))

    def _padded_px(self, width_px: int) -> int:
        least = width_px + self._height_px + -width_px % WIDTH_STEP_PX
        if self._network.is_on_gpu:
            return max(1 << (least - 1).bit_length(), GPU_MIN_WIDTH_PX)
        return least

    def _reading(self, chances: Floats) -> Reading:
        best = chances.argmax(1)
        starts = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._letters[letter] for letter in best[starts]).strip()
        return Reading(text, float(chances[starts, best[starts]].mean()) if text else 0.0)
