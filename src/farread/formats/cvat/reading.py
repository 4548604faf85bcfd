"""Reading "CVAT for video" and "CVAT for images", as XML or in the zip file that CVAT gives."""

import itertools
import zlib
from collections.abc import Iterator
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

import cv2
import numpy as np

from farread.arrays import Quad
from farread.errors import InputError
from farread.formats import markup
from farread.formats.boxes import Box, Labelled, quad_of, text_or_ignore
from farread.formats.cvat import IGNORE, TEXT
from farread.formats.parsing import MAX_TEXT_BYTES, corners, number
from farread.geometry.quads import rectangle, transform

IN_ZIP = "annotations.xml"
_DAMAGE = (BadZipFile, LZMAError, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)

MAX_PACKING = 300
"""How many times its size a zip file may unpack to. Nothing but a bomb comes near."""

MAX_FRAMES = 2_000_000
"""Of a task, and of the boxes that are filled in between keyframes. Nine hours at 60 a second."""


def read_cvat(path: Path) -> list[Labelled]:
    """One for a video, or one for each picture."""
    with path.open("rb") as file:
        return _read_zip(file, path) if path.suffix.lower() == ".zip" else _read(file, path)


def _read_zip(file: IO[bytes], path: Path) -> list[Labelled]:
    try:
        with ZipFile(file) as archive, archive.open(IN_ZIP) as packed:
            limit = min(2**22 + MAX_PACKING * path.stat().st_size, MAX_TEXT_BYTES)
            if archive.getinfo(IN_ZIP).file_size > limit:
                raise InputError(f"{path}: it unpacks to over {limit:,} bytes; unzip it yourself")
            return _read(packed, path)
    except _DAMAGE as error:
        raise InputError(f"{path}: not a whole zip file with CVAT's {IN_ZIP} in it") from error


def _read(file: IO[bytes], path: Path) -> list[Labelled]:
    pictures, frames, meta, room = [], dict[int, list[Box]](), Element("meta"), MAX_FRAMES
    for count, node in enumerate(markup.parse(file, path)):
        if node.tag == "meta":
            meta = node
        elif node.tag == "image":
            pictures.append(_picture(node, path))
            node.clear()
        elif node.tag == "track":
            object_id = node.get("id", f"unnumbered {count}")
            steps = _steps(node, object_id, path)
            if (room := room - sum(stop - start - 1 for start, stop, _, _ in steps)) < 0:
                raise InputError(f"{path}: its keyframes are too far apart to fill in")
            for index, box in itertools.chain.from_iterable(itertools.starmap(_filled, steps)):
                frames.setdefault(index, []).append(box)
            node.clear()
    if node.tag != "annotations":
        raise InputError(f"{path}: not CVAT's XML, whose root is <annotations>, not <{node.tag}>")
    if meta.find("project") is not None and not pictures:
        raise InputError(f"{path}: it holds a whole project; export each task on its own")
    return pictures or [_video(meta, frames, path)]


def _video(meta: Element, frames: dict[int, list[Box]], path: Path) -> Labelled:
    def whole(name: str, default: int) -> int:
        return int(number(meta.findtext(f".//{name}") or str(default), f"{path}: <meta>", name))

    covered = range(whole("start_frame", 0), whole("stop_frame", -1) + 1)
    if len(covered) > MAX_FRAMES or covered.start < 0:
        raise InputError(f"{path}: a task must have from 0 to {MAX_FRAMES:,} frames")
    source = (meta.findtext(".//source") or "").strip()
    name = _without_suffix(source) if source else path.stem
    size = whole("original_size/width", 0), whole("original_size/height", 0)
    title = "" if source else (meta.findtext("task/name") or "").strip()
    boxes = {**dict.fromkeys(covered, ()), **frames}
    return Labelled(name, boxes, size if all(size) else None, title)


def _picture(node: Element, path: Path) -> Labelled:
    place = f"{path}: picture {node.get('name', '')!r}"
    boxes = [
        _box(shape, str(count), shape.get("label", ""), place)
        for count, shape in enumerate(node, 1)
        if shape.tag != "tag"
    ]
    width, height = (int(number(node.get(side, "0"), place, side)) for side in ("width", "height"))
    size = (width, height) if width and height else None
    return Labelled(_without_suffix(node.get("name", "")), {0: boxes}, size)


def _without_suffix(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)


def _steps(track: Element, object_id: str, path: Path) -> list[tuple[int, int, Box, Quad]]:
    """Each box with its frame, and the frame and quad that it moves toward."""
    shapes = {}
    for shape in track:
        index = number(shape.get("frame", ""), f"{path}: track {object_id}", "frame")
        if index < 0 or not index.is_integer():
            raise InputError(f"{path}: frame {index:g}: CVAT counts frames from 0")
        place = f"{path}: track {object_id} in frame {index:g}"
        box = _box(shape, object_id, track.get("label", ""), place)
        shapes[int(index)] = box, shape.get("outside") == "1"
    order = sorted(shapes)
    return [
        (start, max(stop, start + 1), shapes[start][0], shapes[stop][0].quad)
        for start, stop in zip(order, order[1:] + order[-1:], strict=True)
        if not shapes[start][1]
    ]


def _filled(start: int, stop: int, box: Box, last: Quad) -> Iterator[tuple[int, Box]]:
    for index in range(start, stop):
        quad = box.quad + (last - box.quad) * np.float32((index - start) / (stop - start))
        yield index, Box(box.object_id, quad, box.text)


def _box(shape: Element, object_id: str, label: str, place: str) -> Box:
    values = {one.get("name", "").casefold(): one.text or "" for one in shape.findall("attribute")}
    is_ignored = label.casefold() == IGNORE or shape.get("occluded") == "1"
    text = text_or_ignore(values.get(TEXT, values.get("transcription", "")))
    return Box(object_id, _quad(shape, place), None if is_ignored else text)


def _quad(shape: Element, place: str) -> Quad:
    if shape.tag == "polygon":
        return quad_of(corners(shape.get("points", "").replace(";", ",").split(","), place))
    if shape.tag != "box":
        raise InputError(f"{place} has a {shape.tag}; only boxes and polygons can be text")
    quad = rectangle(*(number(shape.get(n, ""), place, n) for n in ("xtl", "ytl", "xbr", "ybr")))
    degrees = number(shape.get("rotation", "0"), place, "rotation")  # clockwise, about its centre
    return quad_of(transform(quad, cv2.getRotationMatrix2D(quad.mean(0).tolist(), -degrees, 1)))
