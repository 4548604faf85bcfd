"""Label files, one module a format. `reading` and `writing` choose among them."""

from farread.errors import InputError

FORMATS = (
    *("icdar", "cvat", "coco", "yolo", "paddleocr", "deepsolo", "dptext", "odvg"),
    *("overlay", "side-by-side"),
)
"""What `detect` and `export` write."""


def check_format(name: str) -> None:
    if name not in FORMATS:
        raise InputError(f"{name}: no such format; the formats are {', '.join(FORMATS)}")
