"""What the formats with pictures share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import cv2

from farread.arrays import Image
from farread.atomic import replacing, write_whole
from farread.formats.boxes import Box

PICTURES = "images"
JPEG_QUALITY = 98


@dataclass(frozen=True)
class Picture:
    name: str
    """Of its input."""
    frame_index: int
    image: Image
    boxes: Sequence[Box]
    held_out: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], len(self.image)

    @property
    def words(self) -> list[Box]:
        return [box for box in self.boxes if box.text is not None]

    @property
    def stem(self) -> str:
        """In a folder of its input's name."""
        return f"{self.name}/{self.frame_index + 1:06d}"

    @property
    def flat_stem(self) -> str:
        """With no folders, and nothing that parts the lines or fields of a list."""
        name = re.sub(r"[/\\%]|[^\S ]|[\x00-\x1f]", lambda found: quote(found[0], ""), self.name)
        return f"{name}_{self.frame_index + 1:06d}"


def save_jpeg(path: Path, image: Image) -> None:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    write_whole(path, jpeg.tobytes())


@contextmanager
def split_lists(folder: Path) -> Iterator[dict[bool, BinaryIO]]:
    """`train.txt` and `val.txt`, by whether a picture is held out."""
    with replacing(folder / "train.txt") as train, replacing(folder / "val.txt") as val:
        yield {False: train, True: val}
