"""Detections and tracks become labels and ignore regions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from farread.arrays import Quad
from farread.detection import Look
from farread.geometry.kernels import kernel_of
from farread.geometry.quads import (
    areas,
    grow,
    height_px,
    intersections,
    ious,
    overlaps,
    squared,
    stack,
)
from farread.labels import FrameLabels, Label
from farread.models.settings import STOCK
from farread.tracking.joining import Identity
from farread.tracking.protocols import Trail
from farread.tracking.tracks import SAME_BOX_IOU, Track
from farread.video.clips import Clip

CLASH_OVERLAP = 0.6
"""Two labels can't share more of the smaller one. The padded boxes of close lines share less."""

PUBLISHED_IOU = 0.4

EXPLAINED_SHARE = 0.8
"""A box whose kernel lies this much within labels shows no text beyond them."""

DOUBT_PX_PER_FRAME = 0.7
MAX_DOUBT_PX = 12
"""A guessed quad is ignored with a margin that widens with the time since the text was seen."""


def fuse_clip(
    clip: Clip, looks: Sequence[Look], tracks: Sequence[tuple[Identity, Track]]
) -> list[FrameLabels]:
    """`tracks` are all that can reach the clip: its own and its neighbours'."""
    by_frame = {look.frame_index: look for look in looks}
    ranked = sorted(tracks, key=lambda pair: (-pair[1].support, -pair[1].seed.clarity))
    moving = [(identity if track.moves else Identity(0, ""), track) for identity, track in ranked]
    return [_fuse_frame(index, by_frame.get(index), moving) for index in clip.frames]


def _fuse_frame(
    frame_index: int, look: Look | None, tracks: Sequence[tuple[Identity, Track]]
) -> FrameLabels:
    candidates: dict[int, Label] = {}
    doubts: list[tuple[Quad, float]] = []
    for identity, track in tracks:
        if frame_index not in track.trail.frames:
            continue
        quad, confidence = track.trail.quad_at(frame_index), track.trail.confidence_at(frame_index)
        if not (confidence and identity.text):
            doubts.append((quad, _doubt_px(track.trail, frame_index)))
            continue
        if identity.track_id not in candidates:
            candidates[identity.track_id] = _best_label(identity, track, frame_index)

    ranked = list(candidates.values())
    quads = stack(label.quad for label in ranked)
    kept = _without_clashes(overlaps(quads, quads) > CLASH_OVERLAP)
    doubts += [(quad, 0) for number, quad in enumerate(quads) if number not in kept]
    doubts += [(found.quad, 0) for found in (look.detections if look else ())]

    kernels = stack(kernel_of(quad, STOCK.unclip_ratio) for quad, _ in doubts)
    explained = intersections(kernels, quads[kept]).sum(1) >= EXPLAINED_SHARE * areas(kernels)
    regions = stack(grow(*doubt) for doubt, done in zip(doubts, explained, strict=True) if not done)
    ignored = regions[_without_clashes(ious(regions, regions) > 1 - SAME_BOX_IOU / 2)]
    return FrameLabels(frame_index, tuple(ranked[n] for n in kept), ignored, look is not None)


def fuse_as_published(
    clip: Clip, looks: Sequence[Look], tracks: Sequence[tuple[Identity, Track]]
) -> list[FrameLabels]:
    """Every confident detection, then each track that none of them overlaps. Nothing is ignored."""
    by_frame = {look.frame_index: look.detections for look in looks}
    frames = []
    for index in clip.frames:
        seen = ((identity, t.trail) for identity, t in tracks if t.trail.confidence_at(index))
        tracked = [
            _tracked_label(identity, trail, index) for identity, trail in seen if identity.text
        ]
        by_id = {label.track_id: label for label in tracked}
        labels = []
        for found in by_frame.get(index, ()):
            if found.score >= STOCK.min_score:
                fits = ious(found.quad[None], stack(label.quad for label in by_id.values()))[0]
                beaten = [
                    by_id.pop(i)
                    for i, fit in zip(list(by_id), fits, strict=True)
                    if fit > PUBLISHED_IOU
                ]
                track_id, text = (beaten[0].track_id, beaten[0].text) if beaten else (0, found.text)
                labels.append(Label(found.quad, track_id, text, "detected", found.score))
        frames.append(FrameLabels(index, (*labels, *by_id.values()), stack([]), index in by_frame))
    return frames


def fuse_without_tracks(
    clip: Clip, looks: Sequence[Look], tracks: Sequence[tuple[Identity, Track]]
) -> list[FrameLabels]:
    """The baseline's labels: the confident detections. The faint ones are ignore regions."""
    frames = []
    for look in looks:
        found = sorted(look.detections, key=lambda detection: -detection.score)
        quads = stack(detection.quad for detection in found)
        kept = [found[n] for n in _without_clashes(overlaps(quads, quads) > CLASH_OVERLAP)]
        sure = [one for one in kept if one.score >= STOCK.min_score]
        labels = tuple(Label(one.quad, 0, one.text, "detected", one.score) for one in sure)
        faint = stack(one.quad for one in kept[len(sure) :])
        frames.append(FrameLabels(look.frame_index, labels, faint, looked_at=True))
    return frames


FUSIONS = {"default": fuse_clip, "paper": fuse_as_published, "detected": fuse_without_tracks}


def _best_label(identity: Identity, track: Track, frame_index: int) -> Label:
    """A legible detection wins over the track's own box."""
    label = _tracked_label(identity, track.trail, frame_index)
    for sighting in track.sightings:
        if sighting.frame_index == frame_index and sighting.legible and sighting.is_confident:
            found = sighting.detection
            return replace(label, quad=found.quad, source="detected", confidence=found.score)
    return replace(label, quad=squared(label.quad))


def _tracked_label(identity: Identity, trail: Trail, frame_index: int) -> Label:
    return Label(
        trail.quad_at(frame_index),
        identity.track_id,
        identity.text,
        "carrier" if frame_index in trail.carried else "points",
        trail.confidence_at(frame_index),
    )


def _without_clashes(clashes: np.ndarray) -> list[int]:
    """Go down the list, and keep whatever clashes with nothing kept so far."""
    kept: list[int] = []
    for number, row in enumerate(clashes):
        if not row[kept].any():
            kept.append(number)
    return kept


def _doubt_px(trail: Trail, frame_index: int) -> float:
    frames_unseen = np.abs(np.flatnonzero(trail.confidences) + trail.start - frame_index).min()
    if not frames_unseen:
        return 0
    slack_px = min(DOUBT_PX_PER_FRAME * float(frames_unseen), MAX_DOUBT_PX)
    return slack_px + height_px(trail.quad_at(frame_index)) / 4
