"""Writing "CVAT for video", and the labels that a CVAT task needs for it."""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from farread.atomic import write_whole
from farread.formats import markup
from farread.formats.boxes import Box, BoxesInOrder, never_ignore
from farread.formats.cvat import IGNORE, TEXT
from farread.geometry.quads import ious, stack

LABELS_FILE = "cvat_labels.json"
_TRANSCRIPT = {"name": TEXT, "mutable": False, "input_type": "text", "default_value": ""}

MAX_GAP_FRAMES = 600
"""A track is written once it has been gone this long, so that few are held at a time."""

_Track = list[tuple[int, Box]]


def write_labels(folder: Path) -> None:
    """To paste into the Raw tab of a new task."""
    labels = [
        {"name": TEXT, "type": "any", "attributes": [{**_TRANSCRIPT, "values": [""]}]},
        {"name": IGNORE, "type": "any", "attributes": []},
    ]
    write_whole(folder / LABELS_FILE, json.dumps(labels, indent=2).encode())


def write_cvat(
    path: Path, frames: BoxesInOrder, maker: str, name: str, size: tuple[int, int], count: int
) -> None:
    """`count` is how many frames the video has."""
    with markup.writing_xml(path, "annotations", maker) as file:
        file.write(b"<version>1.1</version>\n" + markup.line_of(_meta(name, size, count)))
        for number, track in enumerate(_tracks(frames)):
            file.write(markup.line_of(_element(number, track, count)))


def _meta(name: str, size: tuple[int, int], count: int) -> Element:
    def add(parent: Element, tag: str, **children: object) -> Element:
        node = SubElement(parent, tag)
        for child, text in children.items():
            SubElement(node, child).text = markup.legal(str(text))
        return node

    meta, frames = Element("meta"), {"size": count, "start_frame": 0, "stop_frame": count - 1}
    task = add(meta, "task", name=name, mode="interpolation", **frames)
    add(task, "original_size", width=size[0], height=size[1])
    labels = add(task, "labels")
    add(add(add(labels, "label", name=TEXT), "attributes"), "attribute", **_TRANSCRIPT, values="")
    add(labels, "label", name=IGNORE)
    return meta


def _tracks(frames: BoxesInOrder) -> Iterator[_Track]:
    """Ignore regions have no identity, so each goes on from one that it overlaps."""
    tracks: dict[tuple[str, str | None], _Track] = {}
    regions: dict[str, Box] = {}
    spare_ids = map(str, itertools.count())
    for index, boxes in frames:
        regions = _followed(regions, [box for box in boxes if box.text is None], spare_ids)
        words = ((box.object_id, box) for box in boxes if box.text is not None)
        for object_id, box in (*words, *regions.items()):
            tracks.setdefault((object_id, box.text), []).append((index, box))
        for key in [key for key, track in tracks.items() if index - track[-1][0] > MAX_GAP_FRAMES]:
            yield tracks.pop(key)
    yield from tracks.values()


def _followed(
    before: dict[str, Box], boxes: Sequence[Box], spare_ids: Iterator[str]
) -> dict[str, Box]:
    fits = ious(stack(box.quad for box in boxes), stack(box.quad for box in before.values()))
    ids, followed = list(before), {}
    for box, fit in zip(boxes, fits, strict=True):
        if fit.max(initial=0) > 0.2:
            followed[ids[best := fit.argmax()]] = box
            fits[:, best] = 0
        else:
            followed[next(spare_ids)] = box
    return followed


def _element(number: int, track: _Track, count: int) -> Element:
    """CVAT carries a shape on until one that is `outside`, and keeps only keyframes."""
    text, shown = track[0][1].text, {index for index, _ in track}
    node = Element("track", id=str(number), label=IGNORE if text is None else TEXT, source="auto")
    for index, box in track:
        points = ";".join(f"{x:.2f},{y:.2f}" for x, y in box.quad.tolist())
        ends = index + 1 not in shown and index + 1 < count
        for outside in range(1 + ends):
            state = {"frame": str(index + outside), "outside": str(outside), "occluded": "0"}
            shape = SubElement(node, "polygon", state, keyframe="1", points=points, z_order="0")
            if text is not None:
                SubElement(shape, "attribute", name=TEXT).text = never_ignore(markup.legal(text))
    return node
