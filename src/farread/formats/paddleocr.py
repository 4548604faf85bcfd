"""PaddleOCR's data sets, `det/` and `rec/`: lines of a picture's name, a tab and its label."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from farread.atomic import write_whole
from farread.formats.boxes import Box, never_ignore, rounded
from farread.formats.data_sets import PICTURES, Picture, save_jpeg, split_lists
from farread.geometry.quads import grow, height_px, is_inside, rectify

IGNORE, ALSO_IGNORED = "###", "*"
MIN_READ_PX = 6
"""Nothing can be read from a lower word."""


def write(folder: Path, pictures: Iterable[Picture]) -> Path:
    det, rec, alphabet = folder / "det", folder / "rec", set[str]()
    with split_lists(det) as det_lists, split_lists(rec) as rec_lists:
        for picture in pictures:
            save_jpeg(det / (name := f"{PICTURES}/{picture.flat_stem}.jpg"), picture.image)
            label = json.dumps([_entry(box) for box in picture.boxes])
            det_lists[picture.held_out].write(f"{name}\t{label}\n".encode())
            for number, box in enumerate(picture.words, 1):
                text, height = " ".join((box.text or "").split()), height_px(box.quad)
                if text and height >= MIN_READ_PX and is_inside(box.quad, *picture.size):
                    name = f"{PICTURES}/{picture.flat_stem}_{number}.jpg"
                    save_jpeg(rec / name, rectify(picture.image, grow(box.quad, height / 8)))
                    rec_lists[picture.held_out].write(f"{name}\t{text}\n".encode())
                    alphabet.update(text)
    write_whole(rec / "dict.txt", "".join(f"{c}\n" for c in sorted(alphabet - {" "})).encode())
    return folder


def _entry(box: Box) -> dict[str, object]:
    text = IGNORE if box.text is None else never_ignore(box.text)
    points = np.reshape(rounded(box.quad), (4, 2)).tolist()
    return {"transcription": f"{text} " if text == ALSO_IGNORED else text, "points": points}
