"""Teach a text detector to see far text, from unlabelled video."""

import importlib
from typing import TYPE_CHECKING

from farread.errors import InputError, ServiceError

if TYPE_CHECKING:
    from farread.client.jobs import Client
    from farread.verbs.correcting import correct
    from farread.verbs.demo import demo
    from farread.verbs.detecting import detect, load
    from farread.verbs.estimating import estimate
    from farread.verbs.evaluating import evaluate
    from farread.verbs.exporting import export
    from farread.verbs.learning import label, learn, train
    from farread.verbs.sampling import sample
    from farread.verbs.tracking import track

__all__ = [
    "Client",
    "InputError",
    "ServiceError",
    "correct",
    "demo",
    "detect",
    "estimate",
    "evaluate",
    "export",
    "label",
    "learn",
    "load",
    "sample",
    "track",
    "train",
]

_HOMES = {
    "Client": "client.jobs",
    "correct": "verbs.correcting",
    "demo": "verbs.demo",
    "detect": "verbs.detecting",
    "estimate": "verbs.estimating",
    "evaluate": "verbs.evaluating",
    "export": "verbs.exporting",
    "label": "verbs.learning",
    "learn": "verbs.learning",
    "load": "verbs.detecting",
    "sample": "verbs.sampling",
    "track": "verbs.tracking",
    "train": "verbs.learning",
}


def __getattr__(name: str) -> object:
    """Each is imported on first use, so that `farread --help` answers at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'farread' has no attribute {name!r}")
    return getattr(importlib.import_module(f"farread.{_HOMES[name]}"), name)
