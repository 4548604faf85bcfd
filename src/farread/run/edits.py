"""A clip's labels with people's corrections, and without the tracks that they dropped."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from farread.arrays import Image
from farread.geometry.quads import overlaps, stack
from farread.labels import FrameLabels, Label
from farread.run.job import SampledFrame, Spot, given_key
from farread.run.store import Store, digest, encode
from farread.run.tasks import IndexTask, LabelSet
from farread.video.index import Index
from farread.video.masks import masked
from farread.video.pictures import read_picture

FIRST_GIVEN_ID = 10**7
"""People's tracks are numbered from here, above any of ours."""


def store_given(store: Store, frames: Sequence[FrameLabels]) -> str:
    store.write(given_key(name := digest(content := encode(frames))), content)
    return name


def load_given(store: Store, name: str) -> list[FrameLabels]:
    return store.load(given_key(name), list[FrameLabels])


def load_labels(store: Store, labels: LabelSet) -> list[FrameLabels]:
    frames = store.load(labels.fuse.key, list[FrameLabels])
    if labels.corrected:
        detect = labels.fuse.detect
        own = [
            f for f in load_given(store, labels.corrected) if f.frame_index in detect.clip.frames
        ]
        size = store.load(IndexTask(detect.recording).key, Index).size
        given = {f.frame_index: f for f in outside_mask(own, detect.settings.mask, size)}
        frames = [replace(given.get(f.frame_index, f), looked_at=f.looked_at) for f in frames]
    return [_without(f, lambda one: one.track_id in labels.dropped_track_ids) for f in frames]


def outside_mask(
    frames: Iterable[FrameLabels], mask: Sequence[str], size: tuple[int, int]
) -> list[FrameLabels]:
    """People see whole frames, and the mask may have changed since."""
    hidden = masked(np.zeros(size[::-1], np.uint8), mask)

    def is_masked(label: Label) -> bool:
        (left, top), (right, bottom) = np.clip([label.quad.min(0), label.quad.max(0)], 0, size)
        return bool(hidden[int(top) : int(bottom), int(left) : int(right)].any())

    return [_without(frame, is_masked) for frame in frames]


def load_picture(store: Store, frame: SampledFrame, mask: Sequence[str]) -> Image:
    png = io.BytesIO(store.read(key := given_key(frame.picture)))
    return masked(read_picture(png, Path(store.place_of(key))), mask)


def track_at(frames: Iterable[FrameLabels], spot: Spot) -> int | None:
    """The one that the spot lies deepest in."""
    labels = (one for f in frames if f.frame_index == spot.frame_index for one in f.labels)
    depths = {
        label.track_id: cv2.pointPolygonTest(label.quad, (spot.x, spot.y), measureDist=True)
        for label in labels
        if label.track_id
    }
    return max((i for i in depths if depths[i] >= 0), key=depths.__getitem__, default=None)


def lying_on(
    track_ids: frozenset[int], ours: Sequence[FrameLabels], given: Sequence[FrameLabels]
) -> frozenset[int]:
    """Those tracks of ours, and people's tracks of the same text."""
    by_index, found = {frame.frame_index: frame for frame in ours}, set(track_ids)
    for frame in given:
        labels = by_index[frame.frame_index].labels
        quads = stack(label.quad for label in labels if label.track_id in track_ids)
        found |= {w.track_id for w in frame.labels if (overlaps(w.quad[None], quads) > 0.5).any()}
    return frozenset(found)


def _without(frame: FrameLabels, is_out: Callable[[Label], bool]) -> FrameLabels:
    """They become ignore regions, since a wrong label is often a wrong reading of real text."""
    if not (dropped := [label.quad for label in frame.labels if is_out(label)]):
        return frame
    kept = tuple(label for label in frame.labels if not is_out(label))
    return replace(frame, labels=kept, ignored=stack([*frame.ignored, *dropped]))
