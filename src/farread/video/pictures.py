"""Reading a picture file."""

import warnings
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from farread.arrays import Image
from farread.errors import InputError

MAX_PIXELS = 2**26
"""Twice an 8K frame, and more than a 64-megapixel photo."""

# Pillow would hand some other formats, such as EPS, to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "AVIF")


def read_picture(file: BinaryIO, path: Path) -> Image:
    """Turned as its EXIF tag says, and white where it is transparent."""
    try:
        with warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning):
            opened = Pillow.open(file, formats=_FORMATS)
        with opened as picture:
            check_size(path, *picture.size)
            upright = ImageOps.exif_transpose(picture)
            if upright.mode.startswith("I;16"):
                upright = Pillow.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            if upright.has_transparency_data:
                page = Pillow.new("RGBA", upright.size, "white")
                upright = Pillow.alpha_composite(page, upright.convert("RGBA"))
            return cv2.cvtColor(np.asarray(upright.convert("RGB")), cv2.COLOR_RGB2BGR)
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a readable picture") from error
    except (OSError, SyntaxError, Pillow.DecompressionBombError) as error:
        raise InputError(f"{path}: not a readable picture ({error})") from error


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: {width}×{height} is over the limit of {MAX_PIXELS:,} pixels")
