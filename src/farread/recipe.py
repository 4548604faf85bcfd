"""The settings of a run. docs/recipes.md lists them."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from farread.errors import InputError

Share = Annotated[float, Meta(ge=0, le=1)]


class _Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Labelling(_Settings, frozen=True):
    clip_seconds: Annotated[float, Meta(ge=0.5, le=120)] = 10.0
    """The longest clip. A track reaches at most one clip beyond its seed's."""
    detections_per_second: Annotated[float, Meta(ge=0.1, le=1000)] = 5.0
    """How often the teacher looks. Tracks fill in the frames between."""
    second_look: bool = True
    """Whether it also looks at a smaller, enhanced copy. That takes half as long again."""
    seed_height_px: Annotated[float, Meta(ge=4, le=1000)] = 12.0
    """The least height of a detection, padding included, that is given to the reader."""
    seed_text_score: Share = 0.7
    """How sure the reader must be of a legible sighting."""


class Tracking(_Settings, frozen=True):
    method: Literal["default", "paper"] = "default"
    """`paper` tracks backward only, goes on by carriers in whole frames, and fuses as published."""
    points: Literal["template", "cotracker"] = "template"
    """The point tracker. CoTracker3 is for non-commercial use only."""
    carrier_calls: Annotated[int, Meta(ge=0, le=10**6)] = 0
    """How many crops of a clip SAM 2.1 may look at, to find text that the points have lost."""
    carrier_model: str = "facebook/sam2.1-hiera-tiny"
    """A hub name or a folder of SAM 2.1, in any size."""


class Training(_Settings, frozen=True):
    steps: Annotated[int, Meta(ge=1, le=10**7)] = 800
    """How many batches the student learns from."""
    batch_size: Annotated[int, Meta(ge=1, le=1024)] = 8
    """Pictures in a batch."""
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 1.5e-4
    """AdamW's peak rate, reached after a warm-up and lowered along a cosine."""
    weight_decay: Share = 1e-4
    """AdamW's weight decay."""
    ema_decay: Share = 0.99
    """How slowly the running average of the weights follows them."""
    teacher_share: Share = 0.7
    """How much of the teacher's weights is blended back in, against forgetting."""
    max_crops: Annotated[int, Meta(ge=16, le=10**6)] = 4096
    """The most training crops that are used, however long the footage."""
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0
    """Change it to train again with other random draws."""


class Recipe(_Settings, frozen=True):
    labelling: Labelling = Labelling()
    tracking: Tracking = Tracking()
    training: Training = Training()


NAMED = {
    "default": Recipe(),
    "paper": Recipe(
        Labelling(detections_per_second=1000.0, second_look=False), Tracking("paper", "cotracker")
    ),
}


def find_recipe(name: Recipe | str | PathLike[str]) -> Recipe:
    """A recipe, its name, or the path of a TOML file with what differs from the default."""
    if isinstance(name, Recipe):
        # Checked as a file would be. It also makes 10 a 10.0, so both give the same keys.
        return parse_recipe(msgspec.toml.encode(name).decode())
    if isinstance(name, str) and name in NAMED:
        return NAMED[name]
    if not Path(name).is_file():
        raise InputError(f"{name}: no such recipe; name a TOML file, 'default' or 'paper'")
    try:
        return parse_recipe(Path(name).read_text("utf-8-sig"), name)
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: a recipe must be saved as UTF-8 ({error.reason})") from error


def parse_recipe(text: str, place: object = "recipe") -> Recipe:
    """From a name or from TOML, which is never taken for a path."""
    try:
        return NAMED.get(text) or msgspec.toml.decode(text, type=Recipe)
    except msgspec.DecodeError as error:
        raise InputError(f"{place}: not a valid recipe: {error}") from error
