"""Finding the labels in a file or a folder, whichever format they have."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from farread.errors import InputError
from farread.formats import icdar2015, markup, scenetext50
from farread.formats.artvideo import is_artvideo, read_artvideo
from farread.formats.boxes import Boxes, Labelled
from farread.formats.cvat.reading import read_cvat
from farread.formats.cvat.writing import LABELS_FILE
from farread.formats.icdar import read_icdar
from farread.formats.names import Names
from farread.formats.parsing import read_json
from farread.formats.roadtext import read_roadtext

KNOWN = "ICDAR or CVAT XML, ArTVideo or RoadText JSON, or SceneText50 or ICDAR 2015 text"
TRUTH_ENDING = "_gt.xml"


def read_labels(path: Path) -> Iterator[Labelled]:
    """Each video or picture at or below `path`, named by the folders that lead to it."""
    if not path.exists():
        raise InputError(f"{path}: no such file")
    files = [path]
    if path.is_dir():
        files = sorted(filter(_may_hold_labels, path.rglob("[!.]*")))
        # Truth that is marked as such often lies beside other files.
        files = [file for file in files if file.name.lower().endswith(TRUTH_ENDING)] or files
    if not files or not _may_hold_labels(files[0]):
        raise InputError(f"{path}: it has no labels, which are {KNOWN}")
    clips = defaultdict(list)
    for file in files:
        is_photo = file.name.lower().startswith(icdar2015.PREFIX)
        if not is_photo and (clip := scenetext50.clip_of(file)):
            clips[clip].append(file)
        else:
            yield from (_below(path, file, one) for one in _read_file(file))
    for clip, frames in clips.items():
        yield _below(path, clip, scenetext50.read_scenetext50(clip, frames))


def read_one(path: Path, name: str) -> Boxes:
    """A file's only video, or else the one called `name`."""
    found = {one.name: one.boxes for one in read_labels(path)}
    if len(found) == 1 and path.is_file():
        return next(iter(found.values()))
    names, stem = Names(found), Path(name).name
    if (chosen := names.find(name) or names.find(stem)) is None:
        raise InputError(f"{path}: it has no labels of a video called {stem}")
    return found[chosen]


def _may_hold_labels(path: Path) -> bool:
    name = path.name.lower()
    if name.endswith(".txt"):
        return name.startswith(icdar2015.PREFIX) or scenetext50.clip_of(path) is not None
    return name.endswith((".xml", ".json", ".zip")) and name != LABELS_FILE and path.is_file()


def _read_file(path: Path) -> Iterable[Labelled]:
    match path.suffix.lower():
        case ".txt":
            return [icdar2015.read_icdar2015(path)]
        case ".json":
            data = read_json(path)
            return [read_artvideo(path, data)] if is_artvideo(data) else read_roadtext(path, data)
        case ".xml" if _root_of(path) != "annotations":
            return [Labelled(path.stem, read_icdar(path))]
        case _:
            return read_cvat(path)


def _root_of(path: Path) -> str:
    with path.open("rb") as file:
        return next(markup.parse(file, path, "start")).tag


def _below(root: Path, file: Path, labelled: Labelled) -> Labelled:
    folders = file.parent.relative_to(root).parts if root.is_dir() else ()
    name = re.sub(r"(?i)_gt\Z", "", labelled.name)
    return replace(labelled, name="/".join((*folders, name)))
