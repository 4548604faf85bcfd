"""What a run was asked to do. It is kept as `run.json`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from farread.errors import InputError
from farread.recipe import Recipe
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
class Lineage:
    """A model, and the first teacher that it comes from. They differ only for a student."""

    model: Digest
    first: Digest
    origin: str
    """The first teacher's name."""

    @property
    def is_student(self) -> bool:
        return self.model != self.first


SAVED_PREDICTIONS = Lineage("0" * 32, "0" * 32, "saved predictions")
"""In place of a detector. It has no weights, so it can label but not be trained."""


@dataclass(frozen=True)
class Job:
    inputs: tuple[Input, ...]
    recipe: Recipe
    detector: Lineage
    reader: Lineage
    trained_on: tuple[Stretch, ...] = ()
    """Footage that a student of this run, or its teacher, has learnt from. It is never held out."""
    set_aside: tuple[Stretch, ...] = ()
    """Clips that could not be processed. The run goes on without them."""
    predictions: dict[Digest, Digest] = field(default_factory=dict)
    """The digest of each recording's, where they are the detector."""
    has_frames: bool = True
    """False if the videos were not at hand. Later rounds then keep the first round's labels."""

    @property
    def has_detector(self) -> bool:
        return self.detector != SAVED_PREDICTIONS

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
    return f"models/{model}"
