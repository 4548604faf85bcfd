"""Label files, one module a format."""

from farread.errors import InputError

FORMATS = ("icdar", "deepsolo", "dptext")


def check_format(name: str) -> None:
    if name not in FORMATS:
        raise InputError(f"{name}: no such format; the formats are {', '.join(FORMATS)}")
