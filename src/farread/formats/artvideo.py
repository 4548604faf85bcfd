"""ArTVideo: a JSON file a video, with frames from 1. A curved outline becomes a rectangle."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from farread.errors import InputError
from farread.formats.boxes import Box, Labelled, quad_of, text_or_ignore
from farread.formats.parsing import Number, checked

ALSO_IGNORED = "#1"


class _Annotation(msgspec.Struct):
    frame_id: Annotated[int, msgspec.Meta(ge=1)]
    obj_id: int | str
    point: list[Number | list[Number]]
    transcription: str = ""


class _Video(msgspec.Struct):
    annotations: list[_Annotation]


def is_artvideo(data: object) -> bool:
    return isinstance(data, dict) and {"frame", "annotations"} <= data.keys()


def read_artvideo(path: Path, data: object) -> Labelled:
    frames: dict[int, list[Box]] = {}
    for one in checked(data, _Video, f"{path}: not as ArTVideo has it").annotations:
        values = np.hstack([[], *one.point])
        if len(values) < 6 or len(values) % 2:
            raise InputError(f"{path}: object {one.obj_id} in frame {one.frame_id} has no outline")
        text = None if one.transcription == ALSO_IGNORED else text_or_ignore(one.transcription)
        box = Box(str(one.obj_id), quad_of(values.reshape(-1, 2)), text)
        frames.setdefault(one.frame_id - 1, []).append(box)
    return Labelled(path.stem, frames)
