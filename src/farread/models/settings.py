"""How pictures go into a PP-OCR style detector, and how boxes come out."""

from dataclasses import dataclass

import cv2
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
        planes = np.empty((3, *image.shape[:2]), np.float32)
        for number, channel in enumerate(cv2.split(image)):
            levels = (np.arange(256) / 255 - self.mean[number]) / self.deviation[number]
            cv2.LUT(channel, levels.astype(np.float32), planes[number])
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
