"""Reading text, JSON and numbers, with errors that name the file and the place."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from farread.errors import InputError

MAX_NUMBER = 1e9
MAX_TEXT_BYTES = 2 * 2**30

T = TypeVar("T")
Number: TypeAlias = Annotated[float, msgspec.Meta(gt=-MAX_NUMBER, lt=MAX_NUMBER)]


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_TEXT_BYTES // 2**30} GB")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: it must be saved as UTF-8 ({error.reason})") from error


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, and its place for messages."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield line, f"{path}: line {number}"


def read_json(path: Path) -> Any:
    """With every key in lower case."""
    try:
        data = json.loads(
            read_text(path), object_pairs_hook=lambda pairs: {k.lower(): v for k, v in pairs}
        )
        msgspec.json.encode(data)  # it refuses half a surrogate pair, which nothing could store
        return data
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not well-formed JSON ({error})") from error


def checked(data: object, kind: type[T], fault: str) -> T:
    try:
        return msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{fault} ({error})") from error


def number(value: str, place: str, name: str) -> float:
    with contextlib.suppress(ValueError):
        if abs(parsed := float(value)) < MAX_NUMBER:
            return parsed
    raise InputError(f"{place} needs a number for '{name}', not {value[:40]!r}")


def corners(values: list[str], place: str) -> list[list[float]]:
    """From x, y, x, y and so on."""
    if len(values) % 2:
        raise InputError(f"{place} has an x with no y")
    pairs = zip(values[::2], values[1::2], strict=True)
    return [[number(x, place, "x"), number(y, place, "y")] for x, y in pairs]
