"""The COCO data sets that DeepSolo and DPText-DETR train on: one JSON file, and its pictures."""

import json
import shutil
import string
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.atomic import replacing, write_whole
from farread.errors import InputError
from farread.formats.icdar import Box
from farread.geometry.quads import areas, clockwise

ANNOTATIONS, PICTURES = "annotations.json", "images"
JPEG_QUALITY = 98
MAX_LETTERS = 25

Fields = Callable[[Quad, str], dict[str, Any]]


def deepsolo_fields(quad: Quad, text: str) -> dict[str, Any]:
    """For its vocabulary of 37: a to z, the digits, and one class for any other letter."""
    alphabet = string.ascii_lowercase + string.digits
    unknown, padding = len(alphabet), len(alphabet) + 1
    classes = [alphabet.find(c) % (unknown + 1) for c in text.lower() if c.isalnum()][:MAX_LETTERS]
    # It drops an instance that is all padding, which would teach that text as background.
    classes = classes or [unknown]
    return {
        "bezier_pts": _outline(quad, 4),
        "rec": classes + [padding] * (MAX_LETTERS - len(classes)),
    }


def dptext_fields(quad: Quad, text: str) -> dict[str, Any]:
    """In its positional form, which starts on the upper side whichever way the text runs."""
    return {"polys": _outline(clockwise(quad), 8)}


DATA_SETS: dict[str, Fields] = {"deepsolo": deepsolo_fields, "dptext": dptext_fields}


def write_data_set(
    folder: Path, pictures: Iterable[tuple[str, int, Image, Sequence[Box]]], format: str, maker: str
) -> Path:
    """From an input's name, a frame index, the frame and its boxes. Holds one frame at a time."""
    path, fields = folder / ANNOTATIONS, DATA_SETS[format]
    heading = f'{{"info": {{"description": "{maker} for {format}, model-labelled"}},\n'.encode()
    if path.exists():
        with path.open("rb") as old:
            if old.read(len(heading)) != heading:
                raise InputError(f"{path}: not from `{maker}` for {format}; name another folder")
    with replacing(path) as file, tempfile.TemporaryFile(dir=folder) as notes:
        file.write(heading + b'"categories": [{"id": 1, "name": "text"}],\n"images": [')
        count = 0
        for number, (name, frame_index, image, boxes) in enumerate(pictures, 1):
            _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
            file_name = f"{name}/{frame_index + 1:06d}.jpg"
            write_whole(folder / PICTURES / file_name, jpeg.tobytes())
            size = {"width": image.shape[1], "height": len(image)}
            file.write(_entry(number, {"file_name": file_name, "frame": frame_index + 1, **size}))
            for box in boxes:
                if box.text is not None:
                    entry = {"image_id": number, **_common(box.quad), **fields(box.quad, box.text)}
                    notes.write(_entry(count := count + 1, entry))
        file.write(b'],\n"annotations": [')
        notes.seek(0)
        shutil.copyfileobj(notes, file)
        file.write(b"]}\n")
    return path


def _entry(number: int, fields: dict[str, Any]) -> bytes:
    return b"," * (number > 1) + b"\n" + json.dumps({"id": number, **fields}).encode()


def _common(quad: Quad) -> dict[str, Any]:
    bounds = _rounded(np.array([quad.min(0), np.ptp(quad, axis=0)]))
    return {"category_id": 1, "iscrowd": 0, "bbox": bounds, "area": float(areas(quad[None])[0])}


def _outline(quad: Quad, count: int) -> list[float]:
    """Evenly along the top and back along the bottom. Four such points are a straight Bézier."""
    return _rounded(np.vstack([np.linspace(quad[n], quad[n + 1], count) for n in (0, 2)]))


def _rounded(points: np.ndarray) -> list[float]:
    return [round(value, 2) for value in points.flatten().tolist()]
