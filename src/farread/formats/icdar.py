"""ICDAR video XML, which DSText uses too: `Frames > frame > object > Point × 4`."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from farread.errors import InputError
from farread.formats import markup
from farread.formats.boxes import Box, Boxes, BoxesInOrder, never_ignore, quad_of, text_or_ignore
from farread.formats.parsing import corners, number

IGNORE = "##DONT#CARE##"


def read_icdar(path: Path) -> Boxes:
    frames: dict[int, list[Box]] = {}
    if not path.exists():
        raise InputError(f"{path}: no such file")
    with path.open("rb") as file:
        for node in markup.parse(file, path):
            if node.tag == "frame":
                count = number(node.get("id", ""), f"{path}: a frame", "id")
                if count < 1 or not count.is_integer():
                    raise InputError(f"{path}: frame {count:g}: ICDAR XML counts frames from 1")
                objects = (_box(path, one, int(count)) for one in node.findall("object"))
                frames.setdefault(int(count) - 1, []).extend(objects)
                node.clear()
    if node.tag != "frames":
        raise InputError(f"{path}: not ICDAR video XML, whose root is <Frames>, not <{node.tag}>")
    return frames


def write_icdar(path: Path, frames: BoxesInOrder, maker: str = "farread") -> None:
    """Holds one frame at a time."""
    with markup.writing_xml(path, "Frames", maker) as file:
        for frame_index, boxes in frames:
            frame = Element("frame", ID=str(frame_index + 1))
            frame.extend(_element(box) for box in boxes)
            file.write(markup.line_of(frame))


def _element(box: Box) -> Element:
    text = IGNORE if box.text is None else never_ignore(markup.legal(box.text))
    object_id, score = markup.legal(box.object_id), f"{box.score:.4f}"
    node = Element("object", ID=object_id, Transcription=text, Score=score)
    for x, y in box.quad.tolist():
        SubElement(node, "Point", x=f"{x:.1f}", y=f"{y:.1f}")
    return node


def _box(path: Path, node: Element, frame_number: int) -> Box:
    if not (object_id := node.get("id", "").strip()):
        raise InputError(f"{path}: an object in frame {frame_number} has no ID")
    place = f"{path}: object {object_id} in frame {frame_number}"
    points = corners([p.get(axis, "") for p in node.findall("point") for axis in "xy"], place)
    if len(points) != 4:
        raise InputError(f"{place} has {len(points)} points, not 4")
    text = text_or_ignore(node.get("transcription", ""))
    return Box(object_id, quad_of(points), text, number(node.get("score", "1"), place, "score"))
