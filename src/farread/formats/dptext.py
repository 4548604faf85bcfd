"""DPText-DETR's COCO."""

from typing import Any

from farread.formats.boxes import Box
from farread.formats.coco import outline
from farread.geometry.quads import clockwise


def dptext_fields(box: Box) -> dict[str, Any] | None:
    """In its positional form, which starts on the upper side whichever way the text runs."""
    return None if box.text is None else {"polys": outline(clockwise(box.quad), 8)}
