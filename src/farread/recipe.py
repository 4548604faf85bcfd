"""The settings of a run. docs/recipes.md lists them."""

import difflib
import math
import tomllib
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_origin

import msgspec
from msgspec import Meta
from msgspec.structs import fields, replace

from farread.errors import InputError

Share = Annotated[float, Meta(ge=0, le=1)]

POINT_TRACKERS = {
    "template": "farread.tracking.points.template:TemplateTracker",
    "cotracker": "farread.tracking.points.cotracker:load",
}
"""What makes each `PointTracker`. It is imported on first use."""

if TYPE_CHECKING:
    PointTrackerName = str
else:
    PointTrackerName = Literal[*POINT_TRACKERS]

MIN_DEPLOY_PX = 128
MAX_RECIPE_BYTES = 2**20
MAX_RECIPE_DOTS = 4000
"""The time and memory that tomllib takes over a dotted key grow with the square of its parts."""

_LENGTH = r"([0-9]{1,6}|[0-9]{1,3}(\.[0-9]{1,6})?%)"
MASK_PATTERN = rf"\A((top|bottom|left|right)={_LENGTH}|{_LENGTH}(,{_LENGTH}){{3}})\Z"


class _Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Labelling(_Settings, frozen=True):
    clip_seconds: Annotated[float, Meta(ge=0.5, le=120)] = 10.0
    """The longest clip. A track reaches at most one clip beyond its seed's."""
    detections_per_second: Annotated[float, Meta(ge=0.1, le=1000)] = 5.0
    """How often the teacher looks. Tracks fill in the frames between."""
    scout_seconds: Annotated[float, Meta(ge=0, le=60)] = 1.0
    """How often it looks while it finds no text that moves, in 1080p. Zero never slows it down."""
    second_look: bool = True
    """Whether it looks at a smaller, enhanced copy too, and at every other frame only so."""
    seed_text_score: Share = 0.7
    """How sure the reader must be of a legible sighting."""
    mask: tuple[Annotated[str, Meta(pattern=MASK_PATTERN)], ...] = ()
    """The parts of the frame to leave out."""


class Tracking(_Settings, frozen=True):
    method: Literal["default", "paper"] = "default"
    """`paper` tracks backward only, goes on by carriers in whole frames, and fuses as published."""
    points: PointTrackerName = "template"
    """The point tracker. CoTracker3 is for non-commercial use only."""
    carrier_calls: Annotated[int, Meta(ge=0, le=10**6)] = 0
    """How many crops of a clip SAM 2.1 may look at, to find text that the points have lost."""
    carrier_model: str = "facebook/sam2.1-hiera-tiny"
    """A hub name or a folder of SAM 2.1, in any size."""

    @property
    def uses_carriers(self) -> bool:
        return self.method == "paper" or self.carrier_calls > 0


class Sampling(_Settings, frozen=True):
    labels: Literal["tracked", "detected"] = "tracked"
    """`detected` teaches only the teacher's own boxes. Tracks then serve only the test."""
    split: Literal["mixed", "time"] = "mixed"
    """`time` tests on the last third of each recording, as the paper does."""
    deploy_size: Annotated[int, Meta(ge=0, le=2**16)] = 0
    """The long side, in pixels, that the user's pipeline shrinks frames to. Zero is none."""
    max_crops: Annotated[int, Meta(ge=16, le=10**6)] = 4096
    """The most training crops that are used, however long the footage."""

    def __post_init__(self) -> None:
        if 0 < self.deploy_size < MIN_DEPLOY_PX:
            raise ValueError(f"deploy_size must be 0, or at least {MIN_DEPLOY_PX} pixels")


class Training(_Settings, frozen=True):
    steps: Annotated[int, Meta(ge=1, le=10**7)] = 500
    """How many batches the detector learns from in each round."""
    batch_size: Annotated[int, Meta(ge=1, le=1024)] = 8
    """Pictures in a batch. The detector rounds it up to a multiple of four."""
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 2e-4
    """AdamW's peak rate, reached after a warm-up and lowered along a cosine."""
    weight_decay: Share = 1e-4
    """AdamW's weight decay."""
    ema_decay: Share = 0.99
    """How slowly the running average of the weights follows them."""
    teacher_share: Share = 0.4
    """How much of the teacher's weights is blended back in, against forgetting."""
    pictures: Literal["mixed", "plain", "halved"] = "mixed"
    """Our mix, crops as they are, or crops at half size and blurred."""
    replay_share: Share = 0.25
    """How much of each batch is rendered text: large, crisp or dense, against forgetting."""
    freeze_encoder: bool = False
    """Whether only the decoder learns."""
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0
    """Change it to train again with other random draws."""


class Reading(_Settings, frozen=True):
    step_share: Annotated[float, Meta(ge=0, le=100)] = 0.4
    """The reader's steps, as a share of the detector's in one round. Zero leaves it as it is."""
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 2e-4
    """AdamW's peak rate for the reader."""
    teacher_share: Share = 0.5
    """How much of the teacher's reader is blended back in."""


class Recipe(_Settings, frozen=True):
    labelling: Labelling = Labelling()
    tracking: Tracking = Tracking()
    sampling: Sampling = Sampling()
    training: Training = Training()
    reading: Reading = Reading()
    rounds: Annotated[int, Meta(ge=1, le=16)] = 2
    """The most times that footage is labelled and learnt. It stops once a round gains nothing."""

    @property
    def reader_training(self) -> Training:
        return replace(
            self.training,
            steps=math.ceil(self.reading.step_share * self.training.steps),
            learning_rate=self.reading.learning_rate,
            teacher_share=self.reading.teacher_share,
        )


_DEFAULT = Recipe()
_PUBLISHED = Training(
    steps=_DEFAULT.rounds * _DEFAULT.training.steps,
    learning_rate=3e-4,
    ema_decay=0.999,
    teacher_share=0.0,
    replay_share=0.0,
    pictures="plain",
    freeze_encoder=True,
)
NAMED = {
    "default": _DEFAULT,
    "paper": Recipe(
        Labelling(detections_per_second=1000.0, scout_seconds=0.0, second_look=False),
        Tracking("paper", "cotracker"),
        training=_PUBLISHED,
        reading=Reading(step_share=0.0),
        rounds=1,
    ),
    "augment": Recipe(
        Labelling(second_look=False),
        sampling=Sampling(labels="detected"),
        training=replace(_PUBLISHED, pictures="halved"),
        reading=Reading(step_share=0.0),
        rounds=1,
    ),
}


def find_recipe(name: Recipe | str | PathLike[str]) -> Recipe:
    """A recipe, its name, or the path of a TOML file with what differs from the default."""
    if isinstance(name, Recipe):
        # Checked as a file would be. It also makes 10 a 10.0, so both give the same keys.
        return parse_recipe(msgspec.toml.encode(name).decode())
    if isinstance(name, str) and name.casefold() in NAMED:
        return NAMED[name.casefold()]
    if not Path(name).is_file():
        raise InputError(f"{name}: no such recipe; name a TOML file, or one of {', '.join(NAMED)}")
    if Path(name).stat().st_size > MAX_RECIPE_BYTES:
        raise InputError(f"{name}: too large for a recipe")
    try:
        return parse_recipe(Path(name).read_text("utf-8-sig"), name)
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: a recipe must be saved as UTF-8 ({error.reason})") from error


def deployed_at(recipe: Recipe, deploy_size: int | None) -> Recipe:
    """With `--deploy-size`, if that was given."""
    if deploy_size is None:
        return recipe
    try:
        sampling = {**msgspec.to_builtins(recipe.sampling), "deploy_size": deploy_size}
        return replace(recipe, sampling=msgspec.convert(sampling, Sampling))
    except msgspec.ValidationError as error:
        raise InputError(f"{deploy_size}: not a valid deploy size: {error}") from error


def with_mask(recipe: Recipe, mask: tuple[str, ...]) -> Recipe:
    return replace(recipe, labelling=replace(recipe.labelling, mask=mask))


def parse_recipe(text: str, place: object = "recipe") -> Recipe:
    """From a name or from TOML, which is never taken for a path."""
    if len(text) > MAX_RECIPE_BYTES or text.count(".") > MAX_RECIPE_DOTS:
        raise InputError(f"{place}: too large for a recipe")
    try:
        return NAMED.get(text) or msgspec.convert(_spelt(tomllib.loads(text), Recipe), Recipe)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{place}: not a valid recipe: {error}") from error


def _spelt(table: dict[str, Any], kind: type[_Settings], section: str = "") -> dict[str, Any]:
    """With names and choices in lower case."""
    kinds, spelt = {field.name: field.type for field in fields(kind)}, {}
    for key, value in table.items():
        if (name := key.casefold().replace("-", "_")) not in kinds:
            raise ValueError(f"no setting is called `{key[:80]}`; {_nearest(name[:80], section)}")
        if name in spelt:
            raise ValueError(f"`{key}` is set twice")
        if isinstance(value, dict) and kinds[name] in _Settings.__subclasses__():
            value = _spelt(value, kinds[name], name)
        elif isinstance(value, str) and get_origin(kinds[name]) is Literal:
            value = value.casefold()
        spelt[name] = value
    return spelt


def _nearest(name: str, section: str) -> str:
    """Of all the settings, since a right name under the wrong heading is a common slip."""
    tables = {k: v for k, v in msgspec.to_builtins(_DEFAULT).items() if isinstance(v, dict)}
    places = [("", key) for key in Recipe.__struct_fields__]
    places += [(heading, key) for heading, table in tables.items() for key in table]
    heading, key = max(
        places, key=lambda p: (difflib.SequenceMatcher(None, name, p[1]).ratio(), p[0] == section)
    )
    where = f" under [{heading}]" if heading else ", above the first heading"
    return f"did you mean `{key}`{where if heading != section else ''}?"
