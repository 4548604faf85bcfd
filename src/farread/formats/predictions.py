"""Another detector's saved predictions, which can stand in for the teacher.

They are ICDAR video XML, or the `text_results.json` of DeepSolo or DPText-DETR.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, TypeVar

import msgspec

from farread.errors import InputError
from farread.formats.boxes import least_rectangle
from farread.formats.coco import ANNOTATIONS
from farread.formats.icdar import read_icdar
from farread.formats.names import XmlFiles
from farread.formats.parsing import Number, checked, read_json
from farread.geometry.quads import height_px
from farread.models.protocols import Detection

RESULTS = "text_results.json"

T = TypeVar("T")
Found = dict[int, list[Detection]]


class _Result(msgspec.Struct):
    image_id: int
    polys: Annotated[list[tuple[Number, Number]], msgspec.Meta(min_length=3)]
    score: float


class _Picture(msgspec.Struct):
    id: int
    file_name: str
    frame: int = 0
    """From 1. Only farread's own data sets have it."""


class _DataSet(msgspec.Struct):
    images: list[_Picture]


def holds_predictions(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() in (".xml", ".json")
    has_model = any(
        any(path.glob(f"{sub}*.{kind}")) for sub in ("", "*/") for kind in ("onnx", "safetensors")
    )
    return not has_model and ((path / RESULTS).is_file() or any(path.rglob("[!.]*.[xX][mM][lL]")))


def read_predictions(
    path: Path, inputs: Mapping[str, Sequence[Path]]
) -> Iterator[tuple[str, Found]]:
    """For each input, by frame index. `inputs` has each one's name, and its pictures if any."""
    if path.suffix.lower() == ".json" or (path / RESULTS).is_file():
        results = _read_results(path / RESULTS if path.is_dir() else path, inputs)
        found = ((name, path, results[name]) for name in inputs)
    elif path.is_dir():
        files = zip(inputs, map(XmlFiles(path).named, inputs), strict=True)
        found = ((name, file, _read_xml(file)) for name, file in files)
    elif len(inputs) == 1:
        found = ((name, path, _read_xml(path)) for name in inputs)
    else:
        raise InputError(f"{path}: one file can't hold several videos; name a folder of NAME.xml")
    for name, file, frames in found:
        if not frames:
            raise InputError(f"{file}: it has no frame of {name}")
        if not all(0 <= one.score <= 1 for boxes in frames.values() for one in boxes):
            raise InputError(f"{file}: scores must be from 0 to 1")
        yield name, {i: [d for d in frames[i] if height_px(d.quad) >= 1] for i in sorted(frames)}


def _read_xml(path: Path) -> Found:
    return {
        index: [Detection(box.quad, box.score) for box in boxes if box.text is not None]
        for index, boxes in read_icdar(path).items()
    }


def _read_results(path: Path, inputs: Mapping[str, Sequence[Path]]) -> dict[str, Found]:
    """Results name their pictures by number, so the data set's own file must lie beside them."""
    results, listing = _decode(path, list[_Result]), path.with_name(ANNOTATIONS)
    frames = {
        (name, picture.name): index
        for name, pictures in inputs.items()
        for index, picture in enumerate(pictures)
    }
    found: defaultdict[str, Found] = defaultdict(dict)
    by_id: dict[int, list[Detection]] = {}
    for picture in _decode(listing, _DataSet).images:
        file = PurePosixPath(picture.file_name.replace("\\", "/"))
        name, by_id[picture.id] = str(file.parent), []
        if name == "." and len(inputs) == 1:
            (name,) = inputs
        is_number = file.stem.isdecimal() and len(file.stem) < 10
        index = frames.get((name, file.name), int(file.stem) - 1 if is_number else -1)
        index = picture.frame - 1 if picture.frame else index
        if name in inputs:
            if index < 0:
                raise InputError(f"{listing}: {file} is not NAME/NUMBER.jpg, counted from 1")
            found[name][index] = by_id[picture.id]
    for result in results:
        if result.image_id not in by_id:
            raise InputError(f"{path}: image {result.image_id} is not in {listing}")
        by_id[result.image_id].append(Detection(least_rectangle(result.polys), result.score))
    return found


def _decode(path: Path, kind: type[T]) -> T:
    if not path.is_file():
        raise InputError(f"{path}: no such file; {RESULTS} and {ANNOTATIONS} go together")
    return checked(read_json(path), kind, f"{path}: not as DeepSolo and DPText-DETR have it")
