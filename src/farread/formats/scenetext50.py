"""SceneText50: `CLIP_0000.txt` for each frame in `CLIP/`, with lines of `id x1 y1 ... x4 y4`."""

import re
from collections.abc import Sequence
from pathlib import Path

from farread.errors import InputError
from farread.formats.boxes import Box, Labelled, quad_of
from farread.formats.parsing import corners, read_lines
from farread.video.sources import find_sources

FILE_NAME = re.compile(r"(?P<clip>.+)_(?P<frame>[0-9]{4,9})\.txt", re.IGNORECASE)


def clip_of(path: Path) -> Path | None:
    """The folder of frames that a file of labels belongs to."""
    named = FILE_NAME.fullmatch(path.name)
    return path.with_name(named["clip"]) if named else None


def read_scenetext50(clip: Path, files: Sequence[Path]) -> Labelled:
    """A frame's index is its place in the folder or, without the folder, the number in its name."""
    pictures = find_sources([clip])[0].pictures if clip.is_dir() else ()
    places = {picture.stem.casefold(): index for index, picture in enumerate(pictures)}
    frames = {}
    for path in files:
        if pictures and path.stem.casefold() not in places:
            raise InputError(f"{path}: {clip} has no frame of that name")
        index = places[path.stem.casefold()] if pictures else int(path.stem.rpartition("_")[2])
        frames[index] = [_box(*line) for line in read_lines(path)]
    return Labelled(clip.name, frames)


def _box(line: str, place: str) -> Box:
    object_id, *values = line.split()
    if len(values) != 8:
        raise InputError(f"{place} is not an ID and eight numbers, parted by spaces")
    return Box(object_id, quad_of(corners(values, place)), "")
