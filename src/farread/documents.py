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


def encode_document(value: object) -> bytes:
    stamped = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(value)}
    return msgspec.json.format(msgspec.json.encode(stamped)) + b"\n"


def decode_document(content: bytes, kind: type[T], place: object) -> T:
    try:
        text = content.decode("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Stamp).format_version) > FORMAT_VERSION:
            raise InputError(f"{place}: format version {version} needs a newer farread")
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{place}: the file is damaged, or not farread's ({error})") from error


def write_document(path: Path, value: object) -> None:
    write_whole(path, encode_document(value))


def read_document(path: Path, kind: type[T]) -> T:
    return decode_document(path.read_bytes(), kind, path)
