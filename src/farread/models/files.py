"""Reading one model, and checking that it is the kind that was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import yaml

from farread.errors import InputError
from farread.models.bundle import bundle_folder
from farread.models.engines.onnx_runtime import OnnxRuntime
from farread.models.families import is_transformers_folder, open_detector
from farread.models.reader import ALPHABET_KEY, STRIP_HEIGHT_PX, STUDENT_KEY

Role: TypeAlias = Literal["detector", "reader"]


@dataclass(frozen=True)
class ModelFile:
    path: Path
    name: str
    """For the model card: a hub name, `builtin`, or the last part of the path."""
    content: bytes = field(repr=False)
    role: Role | None
    """None for any other model, such as PP-OCR's text direction classifier."""
    classes: int = 0
    metadata: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_student(self) -> bool:
        """Whether it is a reader that farread has trained."""
        return STUDENT_KEY in self.metadata

    def as_role(self, role: Role) -> "ModelFile":
        """The model, complete in itself: a reader gets its alphabet written into it."""
        if self.role != role:
            other = f"a text {self.role}" if self.role else "some other model"
            raise InputError(f"{self.path}: this is {other}, not a PP-OCR style {role}")
        return replace(self, content=self._with_alphabet()) if role == "reader" else self

    def _with_alphabet(self) -> bytes:
        metadata = dict(self.metadata)
        alphabet = metadata.get(ALPHABET_KEY) or _alphabet_in(self.path.with_name("inference.yml"))
        if not alphabet:
            raise InputError(
                f"{self.path}: the reader has no alphabet, either in its '{ALPHABET_KEY}' "
                "metadata or in an inference.yml beside it"
            )
        if (count := len(alphabet.splitlines())) != self.classes - 2:
            raise InputError(
                f"{self.path}: the reader knows {self.classes - 2} letters, "
                f"but its alphabet lists {count}"
            )
        if ALPHABET_KEY in metadata:
            return self.content
        import onnx  # it takes a third of a second to load

        model = onnx.load_from_string(self.content)
        onnx.helper.set_model_props(model, metadata | {ALPHABET_KEY: alphabet})
        return bytes(model.SerializeToString())


def read_model_file(path: Path) -> ModelFile:
    """Tell a model's role by what it makes of a blank picture, since names and shapes can lie."""
    content = path.read_bytes()
    try:
        network = OnnxRuntime(content)
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise InputError(f"{path}: not a whole ONNX model that ONNX Runtime can load") from error
    for height in [network.input_height] if network.input_height else (64, STRIP_HEIGHT_PX):
        try:
            output = network(np.zeros((1, 3, height, 96), np.float32))
        except Exception:  # noqa: S112 (a picture that it can't take rules out a role)
            continue
        are_chances = output.size and output.min() >= -1e-3 and output.max() <= 1.001
        if are_chances and output.shape == (1, 1, height, 96) and not network.input_height:
            return ModelFile(path, path.name, content, "detector")
        if are_chances and output.ndim == 3:
            return ModelFile(path, path.name, content, "reader", output.shape[2], network.metadata)
    return ModelFile(path, path.name, content, None)


def read_transformers_folder(folder: Path) -> ModelFile:
    if not is_transformers_folder(folder):
        raise InputError(f"{folder}: its config.json is not of a model that farread knows")
    try:
        open_detector(content := bundle_folder(folder))
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    return ModelFile(folder.absolute(), folder.absolute().name, content, "detector")


def _alphabet_in(path: Path) -> str:
    if not path.is_file():
        return ""
    try:
        # Every scalar stays a string, so the letters `~`, `=` and `0` come through as written.
        config = yaml.load(path.read_bytes(), yaml.BaseLoader)  # noqa: S506
        return "\n".join(config["PostProcess"]["character_dict"])
    except (yaml.YAMLError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: no list of letters under PostProcess: character_dict") from error
