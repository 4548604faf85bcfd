"""ODVG, which Grounding DINO's trainers take: a line of JSON a picture, with upright boxes."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from farread.atomic import replacing, write_whole
from farread.formats.boxes import rounded
from farread.formats.data_sets import PICTURES, Picture, save_jpeg

CATEGORY = "text"


def write(folder: Path, pictures: Iterable[Picture]) -> Path:
    with replacing(path := folder / "annotations.jsonl") as file:
        for picture in pictures:
            save_jpeg(folder / PICTURES / (name := f"{picture.stem}.jpg"), picture.image)
            spans = (np.array([box.quad.min(0), box.quad.max(0)]) for box in picture.words)
            instances = [
                {"bbox": rounded(np.clip(span, 0, picture.size)), "label": 0, "category": CATEGORY}
                for span in spans
            ]
            about = {"filename": name, "width": picture.size[0], "height": picture.size[1]}
            file.write(
                json.dumps({**about, "detection": {"instances": instances}}).encode() + b"\n"
            )
    write_whole(folder / "label_map.json", json.dumps({"0": CATEGORY}).encode())
    return path
