"""From a trial to the whole run. Labelling grows with the footage, and the rest is capped."""

import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from farread.evaluation.proof import prove
from farread.forecast.trial import Trial
from farread.models.engines.protocol import IN_BULK
from farread.run.results import summarise_inputs
from farread.run.rounds import HELD_OUT_CROPS_A_CLIP, MIN_CROPS_A_CLIP, Round
from farread.run.scenes import load_scenes
from farread.run.split import MAX_PROOF_CLIPS, MAX_TUNING_CLIPS, PROOF_SHARE, TUNING_SHARE
from farread.sampling.crops import HELD_OUT_SIZE, Crop
from farread.sampling.scenes import Scene
from farread.training.teaching import seconds_a_step
from farread.video.sources import Source

HASHED_BYTES = 2**28

LATER_ROUND_SHARE = 0.6
"""Of a clip's first labelling: a later round has no second look, and keeps the old tracks."""

TUNED_MODELS = 4
DETECTOR_COPIES = 5
"""In each round, three checkpoints and their rival are tried, and five detectors are stored."""

STATE_COPIES = 7
"""The state that training resumes from is as large as so many detectors."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    disk_bytes: float


@dataclass(frozen=True)
class Estimate:
    footage_seconds: float
    sampled_seconds: float
    tracks: int
    labels: int
    far_labels: int
    labelling: Cost
    training: Cost | None
    """With every round. None if it was not asked for, or the sample has nothing to learn from."""
    free_bytes: int


def scale_up(
    trial: Trial, lengths: Mapping[Source, float], with_training: bool, free_bytes: int
) -> Estimate:
    job, store = trial.job, trial.run.store
    inputs, first = summarise_inputs(job, store), Round(job, store)
    sampled = sum(one.seconds for one in inputs)
    factor = max(sum(lengths.values()) / sampled, 1)

    with_text = factor * sum(bool(clip.track_ids) for clip in first.labels.text(False))
    tuning = min(max(with_text * TUNING_SHARE, 1), MAX_TUNING_CLIPS)
    proof = min(max(with_text * PROOF_SHARE, 1), MAX_PROOF_CLIPS)
    max_crops = job.recipe.sampling.max_crops
    used = min(with_text, max_crops / MIN_CROPS_A_CLIP + tuning + proof)

    scenes = load_scenes(store, first.training)
    crops = min(len(scenes) / max(len(first.training), 1) * (used - tuning - proof), max_crops)
    crop_bytes = _bytes_for(scenes, crops, (tuning + proof) * HELD_OUT_CROPS_A_CLIP)
    cropping_seconds = trial.cropping_seconds * used / max(len(first.crops), 1)
    stored = {folder.name: _size_of(folder.iterdir()) for folder in store.folder.iterdir()}
    label_bytes = factor * sum(stored[name] for name in stored.keys() - {"models", "crops"})
    labelling = Cost(
        _hashing_seconds(lengths) + factor * trial.labelling_seconds + cropping_seconds,
        stored["models"] + label_bytes + crop_bytes,
    )

    training = None
    if with_training and scenes:
        later, share = job.recipe.rounds - 1, used / (factor * len(first.fuses))
        again = LATER_ROUND_SHARE * share * factor * trial.labelling_seconds + cropping_seconds
        taught = _teaching(trial, scenes, tuning, proof)
        training = Cost(
            taught.seconds + later * again,
            taught.disk_bytes + later * (share * label_bytes + crop_bytes),
        )
    counts = zip(*((one.tracks, one.labels, one.far_labels) for one in inputs), strict=True)
    tracks, labels, far_labels = (round(factor * sum(count)) for count in counts)
    return Estimate(
        factor * sampled, sampled, tracks, labels, far_labels, labelling, training, free_bytes
    )


def _teaching(trial: Trial, scenes: Sequence[Scene], tuning: float, proof: float) -> Cost:
    """`tuning` and `proof` are numbers of clips."""
    recipe, teacher = trial.job.recipe, trial.run.teacher()
    detector_step, reader_step = seconds_a_step(teacher, scenes, recipe)
    spotter, few = teacher.spotter(IN_BULK), scenes[:8]
    prove(spotter, spotter, few)  # a network's first calls are slow
    start = time.perf_counter()
    prove(spotter, spotter, few)
    a_pixel = (time.perf_counter() - start) / (2 * sum(_pixels(one.crop) for one in few))
    looks = HELD_OUT_CROPS_A_CLIP * (TUNED_MODELS * recipe.rounds * tuning + 2 * proof)
    return Cost(
        recipe.rounds * recipe.training.steps * detector_step
        + recipe.reader_training.steps * reader_step
        + looks * a_pixel * HELD_OUT_SIZE[0] * HELD_OUT_SIZE[1],
        (DETECTOR_COPIES * recipe.rounds + STATE_COPIES) * len(teacher.detector)
        + 3 * len(teacher.reader),
    )


def _bytes_for(like: Sequence[Scene], training_crops: float, held_out_crops: float) -> float:
    if not like:
        return 0
    size = sum(len(scene.crop.png) for scene in like) / len(like)
    enlargement = HELD_OUT_SIZE[0] * HELD_OUT_SIZE[1] / _pixels(like[0].crop)
    return size * (max(training_crops, 0) + held_out_crops * enlargement)


def _pixels(crop: Crop) -> int:
    return crop.size[0] * crop.size[1]


def _hashing_seconds(sources: Iterable[Source]) -> float:
    """A run begins by reading every file through."""
    files = [file for source in sources for file in source.files]
    start = time.perf_counter()
    with max(files, key=lambda file: file.stat().st_size).open("rb") as file:
        hashlib.sha256(content := file.read(HASHED_BYTES))
    return (time.perf_counter() - start) * _size_of(files) / len(content)


def _size_of(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files)
