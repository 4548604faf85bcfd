"""From scenes to a calibrated ONNX detector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from farread.recipe import Training
from farread.sampling.scenes import Scene
from farread.training.tuning import Tuning, tune


@dataclass(frozen=True)
class Trained:
    detector: bytes = field(repr=False)
    losses: tuple[float, ...]
    tuning: Tuning


def check_trainable(teacher: bytes) -> None:
    """Raise `UnsupportedGraphError` now, rather than after hours of labelling."""
    from farread.training.network import TrainableDetector

    TrainableDetector(teacher)


def train_detector(
    teacher: bytes,
    scenes: Sequence[Scene],
    tuning_scenes: Sequence[Scene],
    settings: Training,
    *,
    checkpoint: bytes | None,
    save: Callable[[bytes], None],
    on_step: Callable[[int], None],
) -> Trained:
    """Go on from `checkpoint`, which is the last thing that an earlier call gave to `save`."""
    # torch takes seconds and a gigabyte to load, which labelling and reports should not pay.
    from farread.training.batches import Batches
    from farread.training.loop import Trainer
    from farread.training.network import TrainableDetector

    network = TrainableDetector(teacher)
    trainer = Trainer(network, settings)
    if checkpoint is not None:
        trainer.restore(checkpoint)
    for step in trainer.run(Batches(scenes, settings.batch_size, settings.seed), save):
        on_step(step)
    weights = {candidate.step: candidate.weights for candidate in trainer.candidates()}
    models = ((step, network.export(weights[step])) for step in weights)
    tuning = tune(models, tuning_scenes, settings.steps)
    return Trained(
        network.export(weights[tuning.step], tuning.shift), tuple(trainer.losses), tuning
    )
