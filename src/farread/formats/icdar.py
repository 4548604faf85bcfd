"""ICDAR video XML: `Frames > frame[ID] > object[ID, Transcription, Score] > Point[x, y] × 4`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from farread.arrays import Quad
from farread.atomic import replacing

IGNORE = "##DONT#CARE##"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Box:
    object_id: int
    quad: Quad
    text: str | None
    """None for an ignore region."""
    score: float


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
        "object", ID=str(box.object_id), Transcription=text, Score=f"{box.score:.4f}"
    )
    for x, y in box.quad.tolist():
        ElementTree.SubElement(node, "Point", x=f"{x:.1f}", y=f"{y:.1f}")
    return node
