"""A clip's labels with people's corrections, and without the tracks that they dropped."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2

from farread.geometry.quads import overlaps, stack
from farread.labels import FrameLabels
from farread.run.job import Spot, given_key
from farread.run.store import Store, digest, encode
from farread.run.tasks import LabelSet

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
        given = {frame.frame_index: frame for frame in load_given(store, labels.corrected)}
        frames = [replace(given.get(f.frame_index, f), looked_at=f.looked_at) for f in frames]
    return [_without(frame, labels.dropped_track_ids) for frame in frames]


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


def _without(frame: FrameLabels, track_ids: frozenset[int]) -> FrameLabels:
    """They become ignore regions, since a wrong label is often a wrong reading of real text."""
    if not (dropped := [label.quad for label in frame.labels if label.track_id in track_ids]):
        return frame
    kept = tuple(label for label in frame.labels if label.track_id not in track_ids)
    return replace(frame, labels=kept, ignored=stack([*frame.ignored, *dropped]))
