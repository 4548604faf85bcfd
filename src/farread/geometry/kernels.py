"""Between a text box and its kernel.

A PP-OCR detector marks only a strip along the middle of the text, so that close lines stay apart.
Its users grow that strip by `unclip_ratio * area / perimeter` to get the box.
"""

import math

from farread.arrays import Quad
from farread.geometry.quads import grow, sides_px

STOCK_UNCLIP_RATIO = 1.6
TIGHT_UNCLIP_RATIO = 0.9
"""RapidOCR's, and the one at which a PP-OCR box just fits its text."""


def box_of(kernel: Quad, unclip_ratio: float) -> Quad:
    width, height = sides_px(kernel)
    return grow(kernel, unclip_ratio * width * height / (2 * (width + height)))


def kernel_of(box: Quad, unclip_ratio: float, min_side_px: float = 0) -> Quad:
    """The inverse of `box_of`, except that no side comes out shorter than `min_side_px`."""
    width, height = sides_px(box)
    # With the kernel's sides written as `side - 2 * inset`, the growth rule is a quadratic.
    a = 4 * unclip_ratio + 8
    b = 2 * (unclip_ratio + 1) * (width + height)
    c = unclip_ratio * width * height
    inset = (b - math.sqrt(b * b - 4 * a * c)) / (2 * a)
    return grow(
        box, max(-inset, (min_side_px - height) / 2), max(-inset, (min_side_px - width) / 2)
    )


def tightened(box: Quad) -> Quad:
    """A detector's box without its padding, as people draw boxes. Labels are kept like this."""
    return box_of(kernel_of(box, STOCK_UNCLIP_RATIO), TIGHT_UNCLIP_RATIO)


def padded(label: Quad) -> Quad:
    """The inverse of `tightened`: the box that a detector gives, and that a reader expects."""
    return box_of(kernel_of(label, TIGHT_UNCLIP_RATIO), STOCK_UNCLIP_RATIO)
