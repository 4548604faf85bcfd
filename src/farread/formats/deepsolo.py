"""DeepSolo's COCO, for its vocabulary of 37: a to z, the digits, and any other letter."""

import string
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from farread.formats import coco
from farread.formats.boxes import Box
from farread.formats.data_sets import Picture

ALPHABET = string.ascii_lowercase + string.digits
UNKNOWN, PADDING = len(ALPHABET), len(ALPHABET) + 1
MAX_LETTERS = 25


def write(folder: Path, pictures: Iterable[Picture]) -> Path:
    return coco.write(folder, pictures, deepsolo_fields)


def deepsolo_fields(box: Box) -> dict[str, Any] | None:
    if box.text is None:
        return None
    classes = [ALPHABET.find(c) % (UNKNOWN + 1) for c in box.text.lower() if c.isalnum()]
    # It drops an instance that is all padding, which would teach that text as background.
    classes = classes[:MAX_LETTERS] or [UNKNOWN]
    padding = [PADDING] * (MAX_LETTERS - len(classes))
    return {"bezier_pts": coco.outline(box.quad, 4), "rec": classes + padding}
