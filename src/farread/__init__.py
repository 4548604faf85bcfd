"""Teach a text detector to see far text, from unlabelled video."""

import importlib
from typing import TYPE_CHECKING

from farread.errors import InputError

if TYPE_CHECKING:
    from farread.verbs.demo import demo
    from farread.verbs.detecting import detect, load
    from farread.verbs.evaluating import evaluate
    from farread.verbs.exporting import export
    from farread.verbs.learning import label, learn, train
    from farread.verbs.tracking import track

__all__ = [
    "InputError",
    "demo",
    "detect",
    "evaluate",
    "export",
    "label",
    "learn",
    "load",
    "track",
    "train",
]

_VERB_MODULES = {
    "demo": "demo",
    "detect": "detecting",
    "evaluate": "evaluating",
    "export": "exporting",
    "label": "learning",
    "learn": "learning",
    "load": "detecting",
    "track": "tracking",
    "train": "learning",
}


def __getattr__(name: str) -> object:
    """A verb is imported on first use, so that `farread --help` answers at once."""
    if name not in _VERB_MODULES:
        raise AttributeError(f"module 'farread' has no attribute {name!r}")
    return getattr(importlib.import_module(f"farread.verbs.{_VERB_MODULES[name]}"), name)
