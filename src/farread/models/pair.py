"""From the names that a user gives to a detector and a reader."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from farread.errors import InputError
from farread.models import hub
from farread.models.engines.protocol import SINGLY, Pace
from farread.models.families import is_transformers_folder, is_transformers_name, open_detector
from farread.models.files import ModelFile, Role, read_model_file, read_transformers_folder
from farread.models.reader import OnnxReader
from farread.models.spotter import Spotter

BUILTIN = "builtin"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.onnx)(@[\w./-]+)?")


@dataclass(frozen=True)
class ModelPair:
    """Two models, each complete in itself."""

    detector: bytes = field(repr=False)
    reader: bytes = field(repr=False)

    def spotter(self, pace: Pace = SINGLY) -> Spotter:
        return Spotter(open_detector(self.detector, pace), OnnxReader(self.reader, pace))


def find_pair(detector: str | None, reader: str | None) -> ModelPair:
    return ModelPair(*(file.content for file in find_files(detector, reader)))


def find_files(detector: str | None, reader: str | None) -> tuple[ModelFile, ModelFile]:
    """Each name is `builtin`, an ONNX file, a folder or a hub name, and None is the hub's default.

    A reader that lies in the detector's folder is used unless another is named.
    """
    name = detector or hub.DEFAULT_DETECTOR
    files = _files_at(name)
    chosen = _only(files, "detector", name)
    if reader is None and any(file.role == "reader" for file in files):
        return chosen, _only(files, "reader", name)
    return chosen, find_reader(reader)


def find_reader(name: str | None) -> ModelFile:
    name = name or hub.DEFAULT_READER
    return _only(_files_at(name), "reader", name)


def _files_at(name: str) -> list[ModelFile]:
    path = Path(name)
    if name == BUILTIN:
        return [replace(f, name=name) for f in _files_in(Path(__file__).with_name(BUILTIN))]
    if path.is_dir():
        return _files_in(path)
    if path.is_file():
        return [read_model_file(path)]
    if _HUB_NAME.fullmatch(name) and not path.parent.is_dir():  # else a mistyped path
        read = read_transformers_folder if is_transformers_name(name) else read_model_file
        return [replace(read(hub.download(name)), name=name)]
    raise InputError(f"{name}: no such model file or folder")


def _files_in(folder: Path) -> list[ModelFile]:
    paths = sorted(folder.glob("[!.]*.onnx")) or sorted(folder.glob("*/[!.]*.onnx"))
    folders = filter(is_transformers_folder, (folder, folder / "detector"))
    return [*map(read_transformers_folder, folders), *map(read_model_file, paths)]


def _only(files: list[ModelFile], role: Role, name: str) -> ModelFile:
    fitting = files if len(files) == 1 else [file for file in files if file.role == role]
    if not fitting:
        raise InputError(f"{name}: the folder holds no PP-OCR style {role} as an ONNX file")
    if len(fitting) > 1:
        choices = ", ".join(str(file.path) for file in fitting)
        raise InputError(f"{name}: the folder holds several {role}s, so name one of {choices}")
    return fitting[0].as_role(role)
