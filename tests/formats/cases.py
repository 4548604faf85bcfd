"""Boxes to send through a format, and comparing what comes back."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies
from support import text_boxes

from farread.formats.boxes import Box
from farread.formats.reading import read_labels

transcripts = strategies.text(
    strategies.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=12
).filter(lambda text: text == text.strip() and not text.startswith("#"))
texts_or_ignore = transcripts | strategies.none()


@strategies.composite
def clips(draw, texts=texts_or_ignore, max_frames=4):
    """By frame index. An object keeps its ID and its text, and may come and go."""
    objects = draw(
        strategies.dictionaries(strategies.integers(0, 99), texts, min_size=1, max_size=3)
    )
    frames = range(draw(strategies.integers(1, max_frames)))
    return {
        index: [
            Box(str(object_id), draw(text_boxes), text)
            for object_id, text in objects.items()
            if index == 0 or draw(strategies.booleans())
        ]
        for index in frames
    }


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def read_all(path):
    return {one.name: one.boxes for one in read_labels(path)}


def assert_same(read, written, ids=True, tolerance=0.006):
    assert {n for n in read if read[n]} == {n for n in written if written[n]}
    for index, boxes in written.items():
        theirs = list(read.get(index, ()))
        assert len(theirs) == len(boxes)
        for box in boxes:
            alike = [
                o
                for o in theirs
                if o.text == box.text and (o.object_id == box.object_id or not ids)
            ]
            errors = [np.abs(other.quad - box.quad).max() for other in alike]
            assert min(errors) == pytest.approx(0, abs=tolerance)
