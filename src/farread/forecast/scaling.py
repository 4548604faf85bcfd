"""From a trial to the whole run. Labelling grows with the footage, and the rest is capped."""

import hashlib
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from farread.evaluation.proof import prove
from farread.forecast.trial import Trial
from farread.models.engines.protocol import IN_BULK
from farread.run.results import summarise_inputs
from farread.run.rounds import MIN_CROPS_A_CLIP, Round
from farread.run.scenes import load_scenes
from farread.run.split import MAX_PROOF_CLIPS, MAX_TUNING_CLIPS, PROOF_SHARE, TUNING_SHARE
from farread.run.tasks import SceneSet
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

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.disk_bytes + other.disk_bytes)

    def __mul__(self, factor: float) -> "Cost":
        return Cost(self.seconds * factor, self.disk_bytes * factor)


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


@dataclass(frozen=True)
class _Crops:
    """Some of the trial's, and how many like them the whole run would have."""

    scenes: Sequence[Scene]
    count: float

    @property
    def disk_bytes(self) -> float:
        return self.count * sum(len(s.crop.png) for s in self.scenes) / max(len(self.scenes), 1)


def scale_up(
    trial: Trial, lengths: Mapping[Source, float], with_training: bool, free_bytes: int
) -> Estimate:
    job, store = trial.job, trial.run.store
    inputs, first = summarise_inputs(job, store), Round(job, store)
    sampled = sum(one.seconds for one in inputs)
    factor = max(sum(lengths.values()) / sampled, 1)

    def crops(like: Sequence[SceneSet], clips: float, most: float = math.inf) -> _Crops:
        scenes = load_scenes(store, like)
        return _Crops(scenes, min(len(scenes) / max(len(like), 1) * clips, most))

    with_text = factor * sum(bool(clip.track_ids) for clip in first.labels.text(False))
    max_crops = job.recipe.sampling.max_crops
    tuning_clips = min(with_text * TUNING_SHARE, MAX_TUNING_CLIPS)
    proof_clips = min(with_text * PROOF_SHARE, MAX_PROOF_CLIPS)
    used = min(with_text, max_crops / MIN_CROPS_A_CLIP + tuning_clips + proof_clips)
    held_out = first.tuning + first.proof or first.training
    tuning, proof = crops(held_out, tuning_clips), crops(held_out, proof_clips)
    taught = crops(first.training, used - tuning_clips - proof_clips, max_crops)
    cropping = Cost(
        trial.cropping_seconds * used / max(len(first.crops), 1),
        taught.disk_bytes + tuning.disk_bytes + proof.disk_bytes,
    )

    stored = {folder.name: _size_of(folder.iterdir()) for folder in store.folder.iterdir()}
    label_bytes = sum(stored[name] for name in stored.keys() - {"models", "crops"})
    tracking = Cost(trial.labelling_seconds, label_bytes) * factor
    labelling = Cost(_hashing_seconds(lengths), stored["models"]) + tracking + cropping

    training = None
    if with_training and taught.scenes:
        again = tracking * (LATER_ROUND_SHARE * used / (factor * len(first.fuses))) + cropping
        training = _teaching(trial, taught, tuning, proof) + again * (job.recipe.rounds - 1)
    counts = zip(*((one.tracks, one.labels, one.far_labels) for one in inputs), strict=True)
    tracks, labels, far_labels = (round(factor * sum(count)) for count in counts)
    return Estimate(
        factor * sampled, sampled, tracks, labels, far_labels, labelling, training, free_bytes
    )


def _teaching(trial: Trial, taught: _Crops, tuning: _Crops, proof: _Crops) -> Cost:
    recipe, teacher = trial.job.recipe, trial.run.teacher()
    detector_step, reader_step = seconds_a_step(teacher, taught.scenes, recipe)
    spotter, few = teacher.spotter(IN_BULK), proof.scenes[:8]
    prove(spotter, spotter, few)  # a network's first calls are slow
    start = time.perf_counter()
    prove(spotter, spotter, few)
    a_look = (time.perf_counter() - start) / (2 * len(few))
    return Cost(
        recipe.rounds * recipe.training.steps * detector_step
        + recipe.reader_training.steps * reader_step
        + (TUNED_MODELS * recipe.rounds * tuning.count + 2 * proof.count) * a_look,
        (DETECTOR_COPIES * recipe.rounds + STATE_COPIES) * len(teacher.detector)
        + 3 * len(teacher.reader),
    )


def _hashing_seconds(sources: Iterable[Source]) -> float:
    """A run begins by reading every file through."""
    files = [file for source in sources for file in source.files]
    start = time.perf_counter()
    with max(files, key=lambda file: file.stat().st_size).open("rb") as file:
        hashlib.sha256(content := file.read(HASHED_BYTES))
    return (time.perf_counter() - start) * _size_of(files) / len(content)


def _size_of(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files)
