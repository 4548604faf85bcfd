"""The JSON files that describe a run and a student, each stamped with its format's version."""

from pathlib import Path
from typing import TypeVar

import msgspec

from farread.atomic import write_whole
from farread.errors import InputError

FORMAT_VERSION = 1

T = TypeVar("T")


class _Stamp(msgspec.Struct):
    format_version: int


def write_document(path: Path, value: object) -> None:
    stamped = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(value)}
    write_whole(path, msgspec.json.format(msgspec.json.encode(stamped)) + b"\n")


def read_document(path: Path, kind: type[T]) -> T:
    try:
        text = path.read_text("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Stamp).format_version) > FORMAT_VERSION:
            raise InputError(f"{path}: format version {version} needs a newer farread")
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: the file is damaged, or not farread's ({error})") from error
