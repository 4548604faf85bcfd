"""What a run was asked to do. It is kept as `run.json`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from farread.errors import InputError
from farread.recipe import Recipe
from farread.run.store import GIVEN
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
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True, order=True)
class Spot:
    """Names a track by a point that it passes, since its ID changes from round to round."""

    recording: Digest
    frame_index: int
    x: int
    y: int

    @property
    def code(self) -> str:
        """For users to copy. It is safe in any shell, whatever the file is called."""
        return f"{self.recording[:8]}:{self.frame_index + 1}:{self.x}:{self.y}"

    @classmethod
    def from_code(cls, code: str, recordings: Iterable[str]) -> "Spot":
        if not re.fullmatch(r"[0-9a-f]{8}(:[0-9]{1,9}){3}", code := code.strip().lower()):
            raise InputError(
                f"{code}: not a track's code from the report, like 3f9a1c07:412:88:310"
            )
        start, frame, x, y = code.split(":")
        for recording in recordings:
            if recording.startswith(start):
                return cls(recording, int(frame) - 1, int(x), int(y))
        raise InputError(f"{code}: that track is in no video of this run")


@dataclass(frozen=True)
class SampledFrame:
    """A held-out frame for people to label. Its PNG and their labels are stored by digest."""

    recording: Digest
    frame_index: int
    size: tuple[int, int]
    picture: Digest
    labels: Digest | None = None

    @property
    def name(self) -> str:
        return f"{self.recording[:8]}-{self.frame_index + 1:07d}"


@dataclass(frozen=True)
class Edits:
    """What people have done to the run."""

    corrected: dict[Digest, Digest] = field(default_factory=dict)
    """The digest of each recording's labels, which replace ours in the frames that they cover."""
    dropped: tuple[Spot, ...] = ()
    sample: tuple[SampledFrame, ...] = ()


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
    skipped: tuple[Skipped, ...] = ()
    """Files that were named, but can't be read."""
    edits: Edits = field(default_factory=Edits)
    carrier_weights: str = ""
    """The digest of the recipe's carrier model, if that is a folder, whose files can change."""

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


def given_key(digest: str) -> str:
    return f"{GIVEN}/{digest}"
