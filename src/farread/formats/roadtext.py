"""RoadText: many videos in one JSON file, with upright boxes and frames from 1.

The competition's layout is `{video: {frame: {labels}}}`. RoadText-1K's own is Scalabel's list of
frames, each named `VIDEO-0000001.jpg`, and has no transcripts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from farread.errors import InputError
from farread.formats.boxes import Box, Labelled, quad_of, text_or_ignore
from farread.formats.parsing import Number, checked
from farread.geometry.quads import rectangle

IGNORED_CATEGORIES = ("illegible", "non_english_legible")
_FRAME_NAME = re.compile(r"(?P<video>[^/]+)-0*(?P<frame>[1-9][0-9]{0,8})\.\w+\Z")


class _Corners(msgspec.Struct):
    x1: Number
    y1: Number
    x2: Number
    y2: Number


class _Label(msgspec.Struct):
    id: int | str
    category: str
    box2d: _Corners | None = None
    ocr: str | None = None


class _Frame(msgspec.Struct):
    labels: list[_Label] | None
    name: str = ""


def read_roadtext(path: Path, data: object) -> Iterator[Labelled]:
    fault = f"{path}: neither ArTVideo's JSON nor RoadText's"
    if isinstance(data, list):
        videos = _by_video(path, checked(data, list[_Frame], fault))
    else:
        videos = checked(data, dict[str, dict[Annotated[int, msgspec.Meta(ge=1)], _Frame]], fault)
    for name, frames in videos.items():
        yield Labelled(name, {count - 1: list(_boxes(frame)) for count, frame in frames.items()})


def _by_video(path: Path, frames: list[_Frame]) -> dict[str, dict[int, _Frame]]:
    videos = defaultdict[str, dict[int, _Frame]](dict)
    for frame in frames:
        if not (named := _FRAME_NAME.search(frame.name[-255:])):
            raise InputError(f"{path}: {frame.name[-80:]!r} is not VIDEO-NUMBER.jpg, from 1")
        videos[named["video"]][int(named["frame"])] = frame
    return videos


def _boxes(frame: _Frame) -> Iterator[Box]:
    for label in frame.labels or ():
        if (corners := label.box2d) is not None:
            quad = quad_of(rectangle(corners.x1, corners.y1, corners.x2, corners.y2))
            is_ignored = label.category.casefold() in IGNORED_CATEGORIES
            yield Box(str(label.id), quad, None if is_ignored else text_or_ignore(label.ocr or ""))
