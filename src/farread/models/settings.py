"""How pictures go into a PP-OCR style detector, and how boxes come out."""

from dataclasses import dataclass

import numpy as np

from farread.arrays import Floats, Image
from farread.geometry.kernels import STOCK_UNCLIP_RATIO


@dataclass(frozen=True)
class Normalisation:
    """`(pixel / 255 - mean) / deviation`, for each channel in BGR order."""

    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]

    def apply(self, image: Image) -> Floats:
        """float32 (3, height, width)."""
        planes = image.transpose(2, 0, 1).astype(np.float32, order="C")
        for plane, mean, deviation in zip(planes, self.mean, self.deviation, strict=True):
            plane -= 255 * mean
            plane *= 1 / (255 * deviation)
        return planes


RAPIDOCR = Normalisation((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
PADDLEOCR = Normalisation((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


@dataclass(frozen=True)
class DetectorSettings:
    """RapidOCR's stock values. farread runs every detector with them, and calibrates for them."""

    normalisation: Normalisation = RAPIDOCR
    pixel_threshold: float = 0.3
    """Pixels more likely than this belong to a kernel."""
    min_score: float = 0.5
    """A kernel's mean probability must reach this."""
    unclip_ratio: float = STOCK_UNCLIP_RATIO
    """How far a kernel grows to become its box."""


STOCK = DetectorSettings()
