"""What a run was asked to do. It is kept as `run.json`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from farread.errors import InputError
from farread.models.pair import ModelPair
from farread.recipe import Recipe
from farread.run.store import Store, digest
from farread.video.clips import Stretch
from farread.video.sources import output_names

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]


@dataclass(frozen=True)
class Input:
    path: str
    """Where it was last seen, or its name in a job that the services did."""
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
    set_aside: tuple[Stretch, ...] = ()
    """Clips that could not be processed. The run goes on without them."""

    @property
    def recordings(self) -> list[str]:
        return sorted({entry.recording for entry in self.inputs})

    @property
    def names(self) -> list[str]:
        """What each input is called in exports and reports."""
        return output_names([(Path("/", one.path), one.is_folder) for one in self.inputs])

    def check_holdout(self) -> None:
        held_out = {entry.recording: entry.path for entry in self.inputs if entry.held_out}
        if spent := sorted(held_out.keys() & {stretch.recording for stretch in self.trained_on}):
            raise InputError(f"{held_out[spent[0]]}: already trained on, so it can't be held out")
        if all(entry.recording in held_out for entry in self.inputs):
            first = self.inputs[0].path
            raise InputError(f"{first}: every video is held out, leaving none to learn from")


def model_key(model: str) -> str:
    return f"models/{model}.onnx"


def digests_of(pair: ModelPair) -> tuple[str, str]:
    return digest(pair.detector), digest(pair.reader)


def store_pair(store: Store, pair: ModelPair) -> None:
    for model in (pair.detector, pair.reader):
        if not store.has(key := model_key(digest(model))):
            store.write(key, model)


def load_pair(store: Store, detector: str, reader: str) -> ModelPair:
    return ModelPair(store.read(model_key(detector)), store.read(model_key(reader)))
