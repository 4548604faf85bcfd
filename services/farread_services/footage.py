"""Videos in the bucket. They are decoded from there by ranges, and never copied to a disk."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from farread.errors import InputError
from farread.run.store import digest
from farread.video.sources import Source, recording_digest
from farread_services.bucket import Blob, Bucket

READ_BYTES = 2 * 2**20


@dataclass(frozen=True)
class Video:
    name: str
    blobs: tuple[Blob, ...]
    """The file, or each frame."""
    is_folder: bool = False
    held_out: bool = False

    @property
    def recording(self) -> str:
        """Until an object of the user's has been read through, its key stands in."""
        return recording_digest(b.sha256 or digest(b.key.encode()) for b in self.blobs)

    def source(self, bucket: Bucket) -> Source:
        name = Path(self.name)
        frames = tuple(name / f"frame {n + 1}" for n in range(len(self.blobs)) if self.is_folder)
        blobs = dict(zip(frames or [name], self.blobs, strict=True))
        return Source(name, frames, lambda path: open_blob(bucket, blobs[path]))


def open_blob(bucket: Bucket, blob: Blob) -> io.BufferedReader:
    return io.BufferedReader(_Ranges(bucket, blob), READ_BYTES)


class _Ranges(io.RawIOBase):
    def __init__(self, bucket: Bucket, blob: Blob) -> None:
        self._bucket, self._blob, self._offset = bucket, blob, 0
        self._has_failed = False

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._offset = max(offset + (0, self._offset, self._blob.size)[whence], 0)
        return self._offset

    def readinto(self, buffer: Any) -> int:
        """It raises only once: PyAV reads on after an error, and keeps only one."""
        if (length := min(len(buffer), self._blob.size - self._offset)) <= 0 or self._has_failed:
            return 0
        self._has_failed = True
        try:
            buffer[:length] = self._bucket.read_range(self._blob, self._offset, length)
        except FileNotFoundError as error:
            raise InputError(f"{error}: the object has been changed, deleted or archived") from None
        self._offset, self._has_failed = self._offset + length, False
        return length
