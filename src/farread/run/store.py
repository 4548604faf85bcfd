"""Keeping artifacts under their keys."""

import hashlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from farread.atomic import write_whole
from farread.errors import InputError

T = TypeVar("T")

GIVEN = "given"
"""The folder of what people made, which no task can make again."""


def _pack(array: np.ndarray) -> tuple[tuple[int, ...], bytes]:
    """Every stored array is float32."""
    return array.shape, array.astype("<f4").tobytes()


def _unpack(_kind: type, packed: Any) -> np.ndarray:
    shape, content = packed
    return np.frombuffer(content, "<f4").reshape(shape).copy()


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_pack, order="deterministic")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Store(ABC):
    """A folder, or a prefix in a bucket. A write is seen whole or not at all."""

    @abstractmethod
    def has(self, key: str) -> bool: ...

    @abstractmethod
    def read(self, key: str) -> bytes:
        """Raises `FileNotFoundError` if there is none."""

    @abstractmethod
    def write(self, key: str, content: bytes) -> None: ...

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def place_of(self, key: str) -> str:
        """For messages."""

    def load(self, key: str, kind: type[T]) -> T:
        try:
            return msgspec.msgpack.decode(self.read(key), type=kind, dec_hook=_unpack)
        except msgspec.DecodeError as error:
            cure = "restore it" if key.startswith(f"{GIVEN}/") else "delete it and run again"
            raise InputError(f"{self.place_of(key)}: the file is damaged; {cure}") from error


class FolderStore(Store):
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, key: str) -> bool:
        return (self.folder / key).is_file()

    def read(self, key: str) -> bytes:
        return (self.folder / key).read_bytes()

    def write(self, key: str, content: bytes) -> None:
        write_whole(self.folder / key, content)

    def delete(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)

    def place_of(self, key: str) -> str:
        return str(self.folder / key)
