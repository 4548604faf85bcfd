"""ICDAR video XML: `Frames > frame[ID] > object[ID, Transcription, Score] > Point[x, y] × 4`."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import numpy as np

from farread.arrays import Quad
from farread.atomic import replacing
from farread.errors import InputError
from farread.geometry.quads import clockwise, is_convex

IGNORE = "##DONT#CARE##"
MAX_NUMBER = 1e9

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Box:
    object_id: str
    quad: Quad
    text: str | None
    """None for an ignore region."""
    score: float


Boxes: TypeAlias = Mapping[int, Sequence[Box]]
"""By frame index."""


def files_named(folder: Path, names: Iterable[str]) -> list[Path]:
    """`NAME.xml` for each name, in whichever letter case the folder has it."""
    known = {path.relative_to(folder).as_posix().casefold(): path for path in folder.rglob("*")}
    paths = (folder / f"{name}.xml" for name in names)
    return [
        p if p.exists() else known.get(p.relative_to(folder).as_posix().casefold(), p)
        for p in paths
    ]


def read_icdar(path: Path) -> Boxes:
    """Corners may come in any order, and names in any letter case."""
    frames: dict[int, list[Box]] = {}
    try:
        with path.open("rb") as file:
            # Expat loads no outside entity, and since 2.4 stops those that multiply.
            for _, node in ElementTree.iterparse(file):  # noqa: S314
                if node.tag.casefold() == "frame":
                    number = _number(path, node, "id", "a frame")
                    if number < 1 or not number.is_integer():
                        raise InputError(
                            f"{path}: frame {number:g}: ICDAR XML counts frames from 1"
                        )
                    objects = (_box(path, one, int(number)) for one in _children(node, "object"))
                    frames.setdefault(int(number) - 1, []).extend(objects)
                    node.clear()
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from error
    if node.tag.casefold() != "frames":
        raise InputError(f"{path}: not ICDAR video XML, whose root is <Frames>, not <{node.tag}>")
    return frames


def write_icdar(path: Path, frames: Iterable[tuple[int, Iterable[Box]]]) -> None:
    """Write pairs of a frame index and its boxes, holding one frame at a time."""
    with replacing(path) as file:
        file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<Frames>\n')
        for frame_index, boxes in frames:
            frame = ElementTree.Element("frame", ID=str(frame_index + 1))
            frame.extend(_element(box) for box in boxes)
            file.write(ElementTree.tostring(frame, "utf-8") + b"\n")
        file.write(b"</Frames>\n")


def _element(box: Box) -> ElementTree.Element:
    text = IGNORE if box.text is None else _NOT_IN_XML.sub("\ufffd", box.text)
    if box.text is not None and text.startswith("##"):
        text = "#" + text.lstrip("#")  # scorers take a leading ## for the ignore mark
    node = ElementTree.Element(
        "object", ID=box.object_id, Transcription=text, Score=f"{box.score:.4f}"
    )
    for x, y in box.quad.tolist():
        ElementTree.SubElement(node, "Point", x=f"{x:.1f}", y=f"{y:.1f}")
    return node


def _box(path: Path, node: ElementTree.Element, frame_number: int) -> Box:
    attributes = _attributes(node)
    if not (object_id := attributes.get("id", "").strip()):
        raise InputError(f"{path}: an object in frame {frame_number} has no ID")
    where = f"object {object_id} in frame {frame_number}"
    points = [[_number(path, p, axis, where) for axis in "xy"] for p in _children(node, "point")]
    if len(points) != 4:
        raise InputError(f"{path}: {where} has {len(points)} points, not 4")
    quad, text = np.array(points, np.float32), attributes.get("transcription", "")
    score = _number(path, node, "score", where) if "score" in attributes else 1.0
    # A quad that is already clockwise keeps its first corner, which says how its text is turned.
    ordered = quad if is_convex(quad) else clockwise(quad)
    return Box(object_id, ordered, None if text.strip().startswith("##") else text, score)


def _number(path: Path, node: ElementTree.Element, name: str, where: str) -> float:
    value = _attributes(node).get(name, "")
    with contextlib.suppress(ValueError):
        if abs(number := float(value)) < MAX_NUMBER:
            return number
    raise InputError(f"{path}: {where} needs a number for '{name}', not {value[:40]!r}")


def _attributes(node: ElementTree.Element) -> dict[str, str]:
    return {name.casefold(): value for name, value in node.items()}


def _children(node: ElementTree.Element, tag: str) -> list[ElementTree.Element]:
    return [child for child in node if child.tag.casefold() == tag]
