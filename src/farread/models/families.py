"""The kinds of detector. Each is imported on first use, since most need torch."""

import json
import pkgutil
from dataclasses import dataclass
from pathlib import Path

from farread.models.bundle import CONFIG, config_of, is_bundle
from farread.models.engines.protocol import SINGLY, Pace
from farread.models.protocols import Detector


@dataclass(frozen=True)
class Family:
    detector: str
    """A `Detector` that is made from a model's bytes and a `Pace`."""
    pupil: str
    """A `Pupil` that is made from a model's bytes, scenes and training settings."""


PP_OCR = Family("models.detector:OnnxDetector", "training.pupils.detector:DetectorPupil")

FROM_TRANSFORMERS = {
    "grounding-dino": Family("models.dino:Dino", "training.pupils.dino:DinoPupil"),
}
"""By the `model_type` in a folder's config, which a hub name must have in it too."""


def family_of(model: bytes) -> Family:
    if not is_bundle(model):
        return PP_OCR
    return FROM_TRANSFORMERS[json.loads(config_of(model))["model_type"]]


def open_detector(model: bytes, pace: Pace = SINGLY) -> Detector:
    kind = pkgutil.resolve_name(f"farread.{family_of(model).detector}")
    detector: Detector = kind(model, pace)
    return detector


def is_transformers_name(name: str) -> bool:
    return any(kind in name.casefold() for kind in FROM_TRANSFORMERS)


def is_transformers_folder(folder: Path) -> bool:
    try:
        return json.loads((folder / CONFIG).read_bytes())["model_type"] in FROM_TRANSFORMERS
    except (OSError, ValueError, KeyError, TypeError):
        return False
