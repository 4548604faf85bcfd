"""The paths that the verbs accept."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from farread.errors import InputError

PathName: TypeAlias = str | os.PathLike[str]
PathNames: TypeAlias = PathName | Iterable[PathName]


def as_paths(names: PathNames) -> list[Path]:
    return [Path(names)] if isinstance(names, str | os.PathLike) else [Path(name) for name in names]


def as_name(model: PathName | None, variable: str) -> str | None:
    """A model's name as text, or else the one in an environment variable."""
    if model is not None:
        return os.fspath(model)
    return os.environ.get(variable) or None


def as_output_folder(name: PathName) -> Path:
    path = Path(name)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: a file is there, so it can't be the output folder")
    return path
