"""Label files, one module a format. `reading` and `writing` choose among them."""

from farread.errors import InputError

XML = ("icdar", "cvat")

DATA_SETS = ("coco", "yolo", "paddleocr", "deepsolo", "dptext", "odvg")
"""The module of each name has `write(folder, pictures)`, which gives the path of its main file."""

FORMATS = (*XML, *DATA_SETS, "overlay", "side-by-side")
"""What `detect` and `export` write."""


def check_format(name: str) -> None:
    if name not in FORMATS:
        raise InputError(f"{name}: no such format; the formats are {', '.join(FORMATS)}")
