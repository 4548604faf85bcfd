"""What a run was asked to do. It is kept as `run.json`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from farread.models.pair import ModelPair
from farread.recipe import Recipe
from farread.run.store import Store
from farread.video.clips import Stretch
from farread.video.sources import output_names

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]


@dataclass(frozen=True)
class Input:
    path: str
    """Where it was last seen."""
    is_folder: bool
    recording: Digest
    """Of its content. Copies of one video are one recording."""
    held_out: bool = False


@dataclass(frozen=True)
class Job:
    inputs: tuple[Input, ...]
    recipe: Recipe
    detector: Digest
    reader: Digest
    trained_on: tuple[Stretch, ...] = ()
    """Footage that a student of this run, or its teacher, has learnt from. It is never held out."""

    @property
    def recordings(self) -> list[str]:
        return sorted({entry.recording for entry in self.inputs})

    @property
    def names(self) -> list[str]:
        """What each input is called in exports and reports."""
        return output_names([(Path(entry.path), entry.is_folder) for entry in self.inputs])


def model_key(model: str) -> str:
    return f"models/{model}.onnx"


def load_pair(store: Store, detector: str, reader: str) -> ModelPair:
    return ModelPair(store.read(model_key(detector)), store.read(model_key(reader)))
