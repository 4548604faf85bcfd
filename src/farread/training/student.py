"""From scenes to a calibrated ONNX detector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from farread.errors import InputError
from farread.recipe import Training
from farread.sampling.scenes import Scene
from farread.stopping import check_stop
from farread.training.tuning import Tuning, tune


@dataclass(frozen=True)
class Trained:
    detector: bytes = field(repr=False)
    losses: tuple[float, ...]
    tuning: Tuning


def check_trainable(teacher: bytes, name: str) -> None:
    """Refuse a detector now, rather than after hours of labelling."""
    from farread.training.graph import UnsupportedGraphError
    from farread.training.network import TrainableDetector

    try:
        TrainableDetector(teacher)
    except UnsupportedGraphError as error:
        raise InputError(f"{name}: farread can't train this detector: {error}") from error


def train_detector(
    teacher: bytes,
    scenes: Sequence[Scene],
    tuning_scenes: Sequence[Scene],
    settings: Training,
    *,
    checkpoint: bytes | None = None,
    save: Callable[[bytes], None] = lambda _: None,
    save_model: Callable[[int, bytes], None] = lambda *_: None,
    on_step: Callable[[int], None] = lambda _: None,
) -> Trained:
    """Go on from `checkpoint`, which is the last thing that an earlier call gave to `save`.

    `save_model` gets a step and its uncalibrated detector, for those that tuning chooses from.
    """
    # torch takes seconds and a gigabyte to load, which labelling and reports should not pay.
    from farread.training.batches import Batches
    from farread.training.loop import Trainer
    from farread.training.network import TrainableDetector

    network = TrainableDetector(teacher)
    trainer = Trainer(network, settings)
    if checkpoint is not None:
        trainer.restore(checkpoint)
    models: dict[int, bytes] = {}

    def export_new() -> None:
        for step in sorted(trainer.kept_steps - models.keys()):
            models[step] = network.export(trainer.blended(step))
            save_model(step, models[step])

    for step in trainer.run(Batches(scenes, settings.batch_size, settings.seed), save):
        export_new()
        on_step(step)
        check_stop()
    export_new()  # a checkpoint of the last step leaves no step to do
    tuning = tune(models.items(), tuning_scenes, settings.steps)
    return Trained(
        network.export(trainer.blended(tuning.step), tuning.shift), tuple(trainer.losses), tuning
    )
