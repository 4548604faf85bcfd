"""The default carrier stage: where points have lost a word, let its carrier find the place again.

The carrier's box is never a label. It only says where to look: the word's clear view must match
there, and then the point tracker takes over. So SAM runs on a few crops, not on every frame.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Floats, Image, Quad
from farread.geometry.polygons import convex_hull
from farread.geometry.quads import height_px, sides_px, transform, warp
from farread.tracking.carriers.published import MAX_FRAME_SHARE
from farread.tracking.points.follower import REGAIN_LIKENESS
from farread.tracking.points.view import ClearView
from farread.tracking.protocols import PointTracker, Seed, Segmenter, Trail
from farread.video.frames import Frames

CROP_PX = 512
CROP_WIDTHS = 6
"""A crop spans this many lengths of the word, wherever it is, so the carrier keeps its size."""

PROBES = 3
"""How many of the lost frames one carrier is looked for in."""

MIN_LOST_SECONDS = 0.7


@dataclass(frozen=True)
class _Loss:
    number: int
    last_seen: int
    lost: range
    """The frames at one end of the trail that hold only guesses, going away from `last_seen`."""


def rescue(
    segmenter: Segmenter,
    tracker: PointTracker,
    frames: Frames,
    reach: range,
    trails: Sequence[Trail],
    max_calls: int,
) -> list[Trail]:
    """The same trails, extended where their text was found again, longest losses first."""
    least = MIN_LOST_SECONDS * frames.index.frames_per_second
    losses = [
        loss
        for n, trail in enumerate(trails)
        for loss in _losses(n, trail)
        if len(loss.lost) > least
    ]
    losses.sort(key=lambda loss: len(loss.lost))
    found: list[tuple[int, Seed]] = []
    for _ in range(max_calls // (1 + PROBES)):
        if losses:
            found += _search(segmenter, frames, trails, losses)
    mended = list(trails)
    pieces = tracker.follow(frames, reach, [seed for _, seed in found])
    for (number, _), piece in zip(found, pieces, strict=True):
        mended[number] = mended[number].filled_from(piece)
    return mended


def _losses(number: int, trail: Trail) -> list[_Loss]:
    first, last = trail.seen_span[0], trail.seen_span[-1]
    ends = (
        (first, range(first - 1, trail.start - 1, -1)),
        (last, range(last + 1, trail.frames.stop)),
    )
    # Text that was lost on its way nearer has nothing far to give.
    return [
        _Loss(number, seen, lost)
        for seen, lost in ends
        if lost and height_px(trail.quad_at(lost[-1])) <= height_px(trail.quad_at(seen))
    ]


def _search(
    segmenter: Segmenter, frames: Frames, trails: Sequence[Trail], losses: list[_Loss]
) -> Iterator[tuple[int, Seed]]:
    """Follow the carrier of the last loss, for every lost word on it. Takes those from `losses`."""
    loss = losses.pop()
    lead = trails[loss.number]
    start = lead.frames[0] + int(np.argmax(_clarity(lead, loss)))
    first_image = frames.at(start)
    crop, to_first = _crop(first_image, lead.quad_at(start))
    mask = segmenter.start(crop, np.full(2, CROP_PX / 2))
    if (first_hull := _hull(mask)) is None:
        return

    def rides_along(other: _Loss) -> bool:
        trail = trails[other.number]
        if other.lost.step != loss.lost.step or not trail.confidence_at(start):
            return False
        centre = transform(trail.quad_at(start), to_first).mean(0).tolist()
        return cv2.pointPolygonTest(first_hull.astype(np.float32), centre, False) >= 0

    riders = [loss, *filter(rides_along, losses)]
    losses[:] = [other for other in losses if other not in riders]
    words = {r.number: trails[r.number].quad_at(start) for r in riders}
    for probe in np.linspace(0, len(loss.lost) - 1, PROBES + 1)[1:].astype(int):
        frame_index = loss.lost[probe]
        image = frames.at(frame_index)
        crop, to_crop = _crop(image, lead.quad_at(frame_index))
        if (hull := _hull(segmenter.step(crop))) is None:
            continue
        for number, quad in list(words.items()):
            in_crop = _as_the_hull_moved(transform(quad, to_first), first_hull, hull)
            guess = transform(in_crop, cv2.invertAffineTransform(to_crop))
            match = ClearView(first_image, quad).find(image, guess, 4 + height_px(guess))
            if min(match.likeness, match.text_likeness) >= REGAIN_LIKENESS:
                del words[number]
                yield number, Seed(frame_index, match.quad)
        if not words:
            return


def _clarity(trail: Trail, loss: _Loss) -> Floats:
    """The last frames before a loss show the carrier half hidden, so favour earlier ones."""
    before = (loss.last_seen - np.array(trail.frames)) * loss.lost.step
    return np.asarray((trail.confidences > 0) * (trail.confidences + 1 / (1 + np.abs(before - 5))))


def _crop(image: Image, quad: Quad) -> tuple[Image, Floats]:
    """A square around the quad, and the affine matrix from the frame into it."""
    zoom = CROP_PX / max(CROP_WIDTHS * max(sides_px(quad)), CROP_PX / 4)
    matrix = np.column_stack([np.eye(2) * zoom, CROP_PX / 2 - quad.mean(0) * zoom])
    return warp(image, matrix, (CROP_PX, CROP_PX), border=cv2.BORDER_CONSTANT), matrix


def _hull(mask: Image) -> Floats | None:
    return convex_hull(mask) if mask.mean() <= MAX_FRAME_SHARE else None


def _as_the_hull_moved(quad: Quad, before: Floats, after: Floats) -> Quad:
    """Shift and zoom only: between frames far apart, a full homography bends the quad too much."""
    zoom = np.sqrt(np.ptp(after, axis=0).prod() / np.ptp(before, axis=0).prod())
    old_centre, new_centre = ((hull.min(0) + hull.max(0)) / 2 for hull in (before, after))
    return np.asarray(new_centre + (quad - old_centre) * zoom, np.float32)
