"""DPText-DETR's COCO."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from farread.formats import coco
from farread.formats.boxes import Box
from farread.formats.data_sets import Picture
from farread.geometry.quads import clockwise


def write(folder: Path, pictures: Iterable[Picture]) -> Path:
    return coco.write(folder, pictures, dptext_fields)


def dptext_fields(box: Box) -> dict[str, Any] | None:
    """In its positional form, which starts on the upper side whichever way the text runs."""
    return None if box.text is None else {"polys": coco.outline(clockwise(box.quad), 8)}
