"""What lenses, light and codecs do to a picture, applied at random."""

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.geometry.quads import grow, height_px


def relight(image: Image, rng: np.random.Generator) -> Image:
    """Change exposure, contrast and colour cast."""
    levels = (np.arange(256)[:, None] / 255) ** np.exp(rng.normal(0, 0.2))
    gain = np.exp(rng.normal(-0.08, 0.22) + rng.normal(0, 0.05, 3))
    table = np.clip(((levels - 0.4) * gain + 0.4 + rng.normal(0, 0.05)) * 255, 0, 255)
    return cv2.LUT(image, table.astype(np.uint8)[None])


def recolour(image: Image, rng: np.random.Generator) -> Image:
    """Relight, and at times swap the colours or invert them."""
    lit = relight(image[..., rng.permutation(3)] if rng.random() < 0.5 else image, rng)
    return 255 - lit if rng.random() < 0.2 else lit


def sharpen(image: Image, rng: np.random.Generator) -> Image:
    amount = rng.uniform(0, 2)
    blurred = cv2.GaussianBlur(image, (0, 0), rng.uniform(1, 4))
    return cv2.addWeighted(image, 1 + amount, blurred, -amount, 0)


def fade(image: Image, quad: Quad, rng: np.random.Generator) -> None:
    """Blur one word and lower its contrast, in place."""
    height = height_px(quad)
    outline = grow(quad, 0.05 * height).round().astype(np.int32)
    left, top = np.maximum(outline.min(0) - 2, 0)
    right, bottom = np.maximum(outline.max(0) + 3, 0)
    if (window := image[top:bottom, left:right]).size:
        mask = cv2.fillConvexPoly(np.zeros(window.shape[:2], np.uint8), outline - (left, top), 1)
        blurred = cv2.GaussianBlur(window, (0, 0), max(height * rng.uniform(0.02, 0.09), 0.3))
        mean = np.array(cv2.mean(blurred, mask)[:3])
        window[mask > 0] = mean + (blurred[mask > 0] - mean) * rng.uniform(0.35, 1)


def degrade(image: Image, rng: np.random.Generator, max_blur_px: float) -> Image:
    """Blur, add noise and compress."""
    across_px, down_px = rng.uniform(0.1, max_blur_px) * rng.uniform(0.7, 1, 2)
    blurred = cv2.GaussianBlur(image, (0, 0), sigmaX=across_px, sigmaY=down_px)
    noise = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(0, 4)
    noisy = np.clip(blurred + noise, 0, 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
