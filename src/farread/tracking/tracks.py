"""From a clip's sightings to its tracks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from farread.detection import Look
from farread.geometry.quads import height_px, ious, overlaps, sides_px, stack
from farread.labels import letters
from farread.models.protocols import Detection
from farread.recipe import Labelling
from farread.tracking.protocols import PointTracker, Seed, Trail
from farread.tracking.seeds import Sighting, choose_seeds, whole_sightings
from farread.tracking.trackers import Trackers
from farread.video.clips import Clip
from farread.video.frames import Frames

PASSES = (True, True, True, False)
"""Whether each pass takes its seeds from the legible or the illegible sightings still untracked.

What the reader can't confirm may be text all the same. Its trail shows where not to teach "blank".
"""

SAME_BOX_IOU = 0.5

MIN_TRAVEL_HEIGHTS = 1.0
MIN_ZOOM = 1.2
"""Text that travels and grows less than this is taken for a time stamp, a logo or a subtitle."""

MIN_FIXED_FRAMES = 5


@dataclass(frozen=True)
class Track:
    seed: Sighting
    trail: Trail
    sightings: tuple[Sighting, ...]
    """Those that the trail passes through, with about the same box."""

    @property
    def support(self) -> float:
        """The letters read on it. A line that is often read whole outweighs one of its words."""
        read = (sighting.detection for sighting in self.sightings if sighting.legible)
        return sum(len(letters(found.text)) * found.text_score for found in read)

    @property
    def is_fixed(self) -> bool:
        """Seen for long enough to say that it does not move."""
        return int(np.count_nonzero(self.trail.confidences)) >= MIN_FIXED_FRAMES and not self.moves

    @property
    def moves(self) -> bool:
        """False for text that is fixed to the frame, and for a parked camera."""
        quads = self.trail.quads[self.trail.confidences > 0]
        low, high = np.percentile(quads.mean(1), (5, 95), axis=0)
        small, large = np.percentile([max(sides_px(quad)) for quad in quads], (5, 95))
        travel = np.linalg.norm(high - low) / height_px(self.seed.detection.quad)
        return bool(travel >= MIN_TRAVEL_HEIGHTS or large >= MIN_ZOOM * small)

    def shifted(self, frames: int) -> "Track":
        """In the frame indices of another file of its take."""
        seed, *sightings = (
            replace(one, frame_index=one.frame_index + frames)
            for one in (self.seed, *self.sightings)
        )
        carried = frozenset(index + frames for index in self.trail.carried)
        trail = replace(self.trail, start=self.trail.start + frames, carried=carried)
        return Track(seed, trail, tuple(sightings))


def track_clip(
    frames: Frames,
    clip: Clip,
    looks: Sequence[Look],
    tracker: PointTracker,
    settings: Labelling,
    earlier: Sequence[Track] = (),
) -> list[Track]:
    """The trails of an `earlier` round are kept, unless a legible seed now replaces one."""
    sightings = whole_sightings(looks, settings)
    by_frame, tracks, tracked = _by_frame(sightings), [], set[int]()

    def add(seed: Sighting, trail: Trail) -> None:
        crossed = _crossed(trail, by_frame)
        tracked.update([id(seed), *(id(sighting) for sighting, _ in crossed)])
        tracks.append(Track(seed, trail, _on_trail(crossed)))

    for old in earlier:
        if old.seed.legible:
            add(old.seed, old.trail)
    for legible in PASSES:
        for old in () if legible else earlier:
            if not (old.seed.legible or _is_on_any(old.seed, tracks)):
                add(old.seed, old.trail)
        untracked = (s for s in sightings if s.legible == legible and id(s) not in tracked)
        chosen = choose_seeds(s for s in untracked if legible or s.is_confident)
        seeds = [Seed(sighting.frame_index, sighting.detection.quad) for sighting in chosen]
        for seed, trail in zip(chosen, tracker.follow(frames, clip.reach, seeds), strict=True):
            add(seed, trail)
    return tracks


def carry_clip(
    frames: Frames, clip: Clip, tracks: Sequence[Track], trackers: Trackers
) -> list[Track]:
    """The carrier stage. It costs much, so it is spent only on what can become a label."""
    worthy = [n for n, track in enumerate(tracks) if track.seed.legible and not track.is_fixed]
    trails = trackers.carry(frames, clip.reach, [tracks[number].trail for number in worthy])
    extended = dict(zip(worthy, trails, strict=True))
    return [replace(track, trail=extended.get(n, track.trail)) for n, track in enumerate(tracks)]


def tracks_of(trails: Iterable[Trail], looks: Sequence[Look], settings: Labelling) -> list[Track]:
    """For trails that were made elsewhere. Their clearest sighting stands in for the seed."""
    by_frame, tracks = _by_frame(whole_sightings(looks, settings)), []
    for trail in trails:
        sightings, first = _on_trail(_crossed(trail, by_frame)), trail.seen_span.start
        unseen = Sighting(first, Detection(trail.quad_at(first), 0), legible=False)
        seed = max(sightings, key=lambda one: (one.legible, one.clarity), default=unseen)
        tracks.append(Track(seed, trail, sightings))
    return tracks


def _by_frame(sightings: Iterable[Sighting]) -> dict[int, list[Sighting]]:
    by_frame = defaultdict(list)
    for sighting in sightings:
        by_frame[sighting.frame_index].append(sighting)
    return by_frame


def _crossed(trail: Trail, by_frame: dict[int, list[Sighting]]) -> list[tuple[Sighting, float]]:
    """The sightings that lie mostly in the trail's quad, or it in them, each with its IoU."""
    crossed = []
    for frame_index in filter(trail.confidence_at, by_frame):
        sightings, quad = by_frame[frame_index], trail.quad_at(frame_index)[None]
        boxes = stack(sighting.detection.quad for sighting in sightings)
        for number in np.flatnonzero(overlaps(quad, boxes)[0] > SAME_BOX_IOU).tolist():
            crossed.append((sightings[number], ious(quad, boxes[number, None]).item()))
    return crossed


def _is_on_any(seed: Sighting, tracks: Iterable[Track]) -> bool:
    return any(_crossed(t.trail, {seed.frame_index: [seed]}) for t in tracks if t.seed.legible)


def _on_trail(crossed: Iterable[tuple[Sighting, float]]) -> tuple[Sighting, ...]:
    return tuple(sighting for sighting, iou in crossed if iou >= SAME_BOX_IOU)
