"""What lenses, light and codecs do to a picture, applied at random."""

import cv2
import numpy as np

from farread.arrays import Image


def relight(image: Image, rng: np.random.Generator) -> Image:
    """Change exposure, contrast and colour cast."""
    levels = (np.arange(256)[:, None] / 255) ** np.exp(rng.normal(0, 0.2))
    gain = np.exp(rng.normal(-0.08, 0.22) + rng.normal(0, 0.05, 3))
    table = np.clip(((levels - 0.4) * gain + 0.4 + rng.normal(0, 0.05)) * 255, 0, 255)
    return cv2.LUT(image, table.astype(np.uint8)[None])


def degrade(image: Image, rng: np.random.Generator, max_blur_px: float) -> Image:
    """Blur, add noise and compress."""
    across_px, down_px = rng.uniform(0.1, max_blur_px) * rng.uniform(0.7, 1, 2)
    blurred = cv2.GaussianBlur(image, (0, 0), sigmaX=across_px, sigmaY=down_px)
    noise = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(0, 4)
    noisy = np.clip(blurred + noise, 0, 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
