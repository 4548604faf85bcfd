"""Ultralytics' oriented boxes: a line `class x1 y1 ... x4 y4` a word, in shares of the picture."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from farread.atomic import write_whole
from farread.formats.data_sets import PICTURES, Picture, save_jpeg, split_lists


def write(folder: Path, pictures: Iterable[Picture]) -> Path:
    with split_lists(folder) as lists:
        for picture in pictures:
            # Flat, since it finds labels by the last "images" in a path, as an input may be named.
            save_jpeg(folder / (name := f"{PICTURES}/{picture.flat_stem}.jpg"), picture.image)
            shares = (np.clip(box.quad / picture.size, 0, 1).flat for box in picture.words)
            lines = (f"0 {' '.join(f'{share:.6f}' for share in one)}\n" for one in shares)
            write_whole(folder / f"labels/{picture.flat_stem}.txt", "".join(lines).encode())
            lists[picture.held_out].write(f"./{name}\n".encode())
        val = "val.txt" if lists[True].tell() else "train.txt"  # it can't do without one
    write_whole(folder / "data.yaml", f"train: train.txt\nval: {val}\nnames:\n  0: text\n".encode())
    return folder / "data.yaml"
