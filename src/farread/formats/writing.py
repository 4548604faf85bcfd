"""Writing the boxes of several inputs in one of `FORMATS`, over nothing that is the user's."""

import importlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from farread.arrays import Image
from farread.errors import InputError
from farread.formats import DATA_SETS, XML, markup, overlay
from farread.formats.boxes import BoxesInOrder
from farread.formats.claims import claiming
from farread.formats.cvat.writing import write_cvat, write_labels
from farread.formats.data_sets import Picture
from farread.formats.icdar import write_icdar
from farread.video.index import Index


@dataclass(frozen=True)
class Output:
    """One input. Only the way of going through it that the format needs is called."""

    name: str
    index: Index
    boxes: Callable[[], BoxesInOrder]
    pictures: Callable[[], Iterator[Picture]]
    drawings: Callable[[], Iterator[Image]]


def write_outputs(folder: Path, format: str, verb: str, outputs: Sequence[Output]) -> list[Path]:
    maker = f"farread {verb} --format {format}"
    if format in DATA_SETS:
        pictures = itertools.chain.from_iterable(one.pictures() for one in outputs)
        with claiming(folder, maker):
            return [importlib.import_module(f"farread.formats.{format}").write(folder, pictures)]
    if format in XML:
        return _write_xml(folder, format, maker, outputs)
    paths = []
    for one in outputs:
        suffix = "png" if one.index.frame_count == 1 else "mp4"
        paths.append(folder / f"{one.name}.{format}.{suffix}")
        overlay.write_overlay(paths[-1], one.drawings(), one.index.frames_per_second)
    return paths


def _write_xml(folder: Path, format: str, maker: str, outputs: Sequence[Output]) -> list[Path]:
    paths = [folder / f"{one.name}.xml" for one in outputs]
    for path in filter(Path.exists, paths):
        with path.open("rb") as old:
            if old.read(len(heading := markup.heading(maker))) != heading:
                raise InputError(f"{path}: not from `{maker}`, so it stays; name another folder")
    for path, one in zip(paths, outputs, strict=True):
        if format == "icdar":
            write_icdar(path, one.boxes(), maker)
        else:
            write_cvat(path, one.boxes(), maker, one.name, one.index.size, one.index.frame_count)
    if format == "cvat":
        write_labels(folder)
    return paths
