"""From the names that a user gives to a detector and a reader."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from farread.errors import InputError
from farread.models import hub
from farread.models.detector import OnnxDetector
from farread.models.files import ModelFile, Role, read_model_file
from farread.models.reader import OnnxReader
from farread.models.settings import STOCK, DetectorSettings
from farread.models.spotter import Spotter

BUILTIN = "builtin"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.onnx)(@[\w./-]+)?")


@dataclass(frozen=True)
class ModelPair:
    """Two ONNX models, each complete in itself."""

    detector: bytes = field(repr=False)
    reader: bytes = field(repr=False)
    folder: Path | None = None
    """Where the detector was found."""

    def spotter(self, settings: DetectorSettings = STOCK) -> Spotter:
        return Spotter(OnnxDetector(self.detector, settings), OnnxReader(self.reader))


def find_pair(detector: str | None, reader: str | None) -> ModelPair:
    """Each name is `builtin`, an ONNX file, a folder or a hub name, and None is the hub's default.

    A reader that lies in the detector's folder is used unless another is named.
    """
    name = detector or hub.DEFAULT_DETECTOR
    files = _files_at(name)
    chosen = _only(files, "detector", name)
    model = chosen.as_role("detector")
    if reader is None and any(file.role == "reader" for file in files):
        return ModelPair(model, _only(files, "reader", name).as_role("reader"), chosen.path.parent)
    return ModelPair(model, find_reader(reader or hub.DEFAULT_READER), chosen.path.parent)


def find_reader(name: str) -> bytes:
    return _only(_files_at(name), "reader", name).as_role("reader")


def _files_at(name: str) -> list[ModelFile]:
    path = Path(__file__).with_name(BUILTIN) if name == BUILTIN else Path(name)
    if path.is_dir():
        paths = sorted(path.glob("[!.]*.onnx")) or sorted(path.glob("*/[!.]*.onnx"))
    elif path.is_file():
        paths = [path]
    elif _HUB_NAME.fullmatch(name) and not path.parent.is_dir():  # else a mistyped path
        paths = [hub.download(name)]
    else:
        raise InputError(f"{name}: no such model file or folder")
    return [read_model_file(path) for path in paths]


def _only(files: list[ModelFile], role: Role, name: str) -> ModelFile:
    fitting = files if len(files) == 1 else [file for file in files if file.role == role]
    if not fitting:
        raise InputError(f"{name}: the folder holds no PP-OCR style {role} as an ONNX file")
    if len(fitting) > 1:
        choices = ", ".join(str(file.path) for file in fitting)
        raise InputError(f"{name}: the folder holds several {role}s, so name one of {choices}")
    return fitting[0]
