"""COCO: one JSON file, and its pictures."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from farread.arrays import Quad
from farread.atomic import replacing
from farread.formats.boxes import Box, rounded
from farread.formats.data_sets import PICTURES, Picture, save_jpeg
from farread.geometry.quads import areas

ANNOTATIONS = "annotations.json"

Fields = Callable[[Box], dict[str, Any] | None]
"""What an annotation has beyond its bounds, or None to leave the box out."""


def plain_fields(box: Box) -> dict[str, Any]:
    """An ignore region is a crowd, which COCO's scorer holds against nobody."""
    outline = {"segmentation": [rounded(box.quad)]}
    if box.text is None:
        return {**outline, "iscrowd": 1}
    track_id, score = int(box.object_id), round(box.score, 4)
    return {**outline, "text": box.text, "track_id": track_id, "score": score}


def write(folder: Path, pictures: Iterable[Picture], fields: Fields = plain_fields) -> Path:
    """Holds one frame at a time."""
    with replacing(folder / ANNOTATIONS) as file, tempfile.TemporaryFile(dir=folder) as notes:
        file.write(b'{"info": {"description": "Model-labelled by farread"}, "licenses": [],\n')
        file.write(b'"categories": [{"id": 1, "name": "text"}],\n"images": [')
        count = 0
        for number, picture in enumerate(pictures, 1):
            save_jpeg(folder / PICTURES / (name := f"{picture.stem}.jpg"), picture.image)
            (width, height), frame = picture.size, picture.frame_index + 1
            about = {"file_name": name, "frame": frame, "width": width, "height": height}
            file.write(_entry(number, about))
            for box in picture.boxes:
                if (own := fields(box)) is not None:
                    entry = {"image_id": number, **_common(box.quad), **own}
                    notes.write(_entry(count := count + 1, entry))
        file.write(b'],\n"annotations": [')
        notes.seek(0)
        shutil.copyfileobj(notes, file)
        file.write(b"]}\n")
    return folder / ANNOTATIONS


def outline(quad: Quad, count: int) -> list[float]:
    """Evenly along the top and back along the bottom. Four such points are a straight Bézier."""
    return rounded(np.vstack([np.linspace(quad[n], quad[n + 1], count) for n in (0, 2)]))


def _entry(number: int, fields: dict[str, Any]) -> bytes:
    return b"," * (number > 1) + b"\n" + json.dumps({"id": number, **fields}).encode()


def _common(quad: Quad) -> dict[str, Any]:
    bounds = rounded(np.array([quad.min(0), np.ptp(quad, axis=0)]))
    return {"category_id": 1, "iscrowd": 0, "bbox": bounds, "area": float(areas(quad[None])[0])}
