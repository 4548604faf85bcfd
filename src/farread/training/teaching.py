"""From scenes to a trained detector, and to a trained reader.

torch takes seconds and a gigabyte to load, which labelling and reports should not pay, so it is
imported only inside these functions.
"""

import itertools
import logging
import pkgutil
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from farread.errors import InputError
from farread.models.families import PP_OCR, family_of
from farread.models.pair import ModelPair
from farread.recipe import Recipe, Training
from farread.sampling.scenes import Scene
from farread.stopping import check_stop
from farread.training.tuning import Tuning, reads_worse, tune

if TYPE_CHECKING:
    from farread.training.loop import Trainer
    from farread.training.pupils.protocol import Pupil

TIMED_STEPS = 12

logger = logging.getLogger("farread")


@dataclass(frozen=True)
class Course:
    """What one model is taught, and how its progress is kept."""

    teacher: bytes = field(repr=False)
    scenes: Sequence[Scene]
    tuning_scenes: Sequence[Scene]
    settings: Training
    checkpoint: bytes | None = field(default=None, repr=False)
    """To go on from: the last thing that an earlier try gave to `save`."""
    save: Callable[[bytes], None] = lambda _: None
    on_step: Callable[[int], None] = lambda _: None


@dataclass(frozen=True)
class Trained:
    detector: bytes = field(repr=False)
    unblended: bytes = field(repr=False)
    """The weights that the next round goes on from."""
    losses: tuple[float, ...]
    """Of every round so far."""
    tuning: Tuning


def check_trainable(teacher: bytes, name: str) -> None:
    """Refuse a detector now, rather than after hours of labelling."""
    from farread.training.graph import UnsupportedGraphError
    from farread.training.network import TrainableNetwork

    try:
        _ = family_of(teacher) == PP_OCR and TrainableNetwork(teacher)
    except UnsupportedGraphError as error:
        raise InputError(f"{name}: farread can't train this detector: {error}") from error


def pupil_for(detector: bytes, scenes: Sequence[Scene], settings: Training) -> "Pupil":
    kind = pkgutil.resolve_name(f"farread.{family_of(detector).pupil}")
    pupil: Pupil = kind(detector, scenes, settings)
    return pupil


def train_detector(
    course: Course,
    earlier: Trained | None = None,
    save_model: Callable[[int, bytes], None] = lambda *_: None,
) -> Trained:
    """Go on from the `earlier` round, if there was one.

    `save_model` gets a step and its uncalibrated detector, for those that tuning chooses from.
    """
    from farread.training.graph import shifted
    from farread.training.loop import Trainer

    if not any(scene.labels for scene in course.scenes):
        raise InputError(
            "no label is left to learn from; `farread correct --undo` brings them back"
        )
    steps_before = len(earlier.losses) if earlier else 0
    settings = replace(course.settings, seed=course.settings.seed + (steps_before << 32))
    pupil = pupil_for(course.teacher, course.scenes, settings)
    trainer = Trainer(pupil, settings, earlier.unblended if earlier else b"")
    models: dict[int, bytes] = {}
    for _ in _steps(trainer, course):
        for step in sorted(trainer.kept_steps - models.keys()):
            models[step] = pupil.export(trainer.blended(step))
            save_model(steps_before + step, models[step])
    tuning = tune(models, earlier.detector if earlier else course.teacher, course.tuning_scenes)
    model = models[tuning.step]
    return Trained(
        shifted(model, tuning.shift) if tuning.shift else model,
        trainer.unblended(),
        (*(earlier.losses if earlier else ()), *trainer.losses),
        tuning,
    )


def train_reader(course: Course) -> bytes:
    """Gives the teacher's reader back if it can't be trained, or if training made it worse."""
    from farread.training.graph import UnsupportedGraphError
    from farread.training.loop import Trainer
    from farread.training.pupils.reader import ReaderPupil

    try:
        pupil = ReaderPupil(course.teacher, course.scenes, course.settings)
    except UnsupportedGraphError as error:
        logger.warning("the reader stays as it is, since farread can't train it: %s", error)
        return course.teacher
    trainer = Trainer(pupil, course.settings)
    for _ in _steps(trainer, course):
        pass
    student = pupil.export(trainer.blended(course.settings.steps))
    return course.teacher if reads_worse(student, course.teacher, course.tuning_scenes) else student


def seconds_a_step(
    teacher: ModelPair, scenes: Sequence[Scene], recipe: Recipe
) -> tuple[float, float]:
    """Of the detector's training on this machine, and of the reader's."""
    from farread.training.graph import UnsupportedGraphError
    from farread.training.loop import Trainer
    from farread.training.pupils.reader import ReaderPupil

    def timed(pupil: "Pupil") -> float:
        steps = Trainer(pupil, replace(recipe.training, steps=TIMED_STEPS + 1)).run(lambda _: None)
        times = [time.perf_counter() for _ in itertools.islice(steps, TIMED_STEPS)]
        return statistics.median(b - a for a, b in itertools.pairwise(times))

    detector = timed(pupil_for(teacher.detector, scenes, recipe.training))
    try:
        return detector, timed(ReaderPupil(teacher.reader, scenes, recipe.reader_training))
    except UnsupportedGraphError:
        return detector, 0


def _steps(trainer: "Trainer", course: Course) -> Iterator[None]:
    """Pauses before the first step too, since a checkpoint of the last one leaves none to do."""
    if course.checkpoint is not None:
        trainer.restore(course.checkpoint)
    yield
    for step in trainer.run(course.save):
        yield
        course.on_step(step)
        check_stop()
