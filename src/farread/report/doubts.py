"""The tracks that the student learnt from which are most likely to be wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from farread.labels import letters
from farread.report.strips import MAX_STRIPS, Strip, film_strips
from farread.run.scenes import load_scenes
from farread.run.store import Store
from farread.run.tasks import SceneSet
from farread.tracking.joining import JoinedClip
from farread.tracking.seeds import Sighting
from farread.tracking.tracks import Track


@dataclass(frozen=True)
class Doubt:
    level: float
    """From 0 to 1. It ranks, and is no probability."""
    reason: str


def doubt_of(text: str, sightings: Sequence[Sighting]) -> Doubt:
    """A transcript is trusted if it is long, and was read often, surely and always alike."""
    readings = [sighting.detection for sighting in sightings if sighting.legible]
    alike = [one for one in readings if letters(one.text) == letters(text)]
    others = [one.text for one in readings if letters(one.text) != letters(text)]
    frames = len({s.frame_index for s in sightings if letters(s.detection.text) == letters(text)})
    score = max((one.text_score for one in alike), default=0)
    trust = score**4 * (1 - 0.5**frames) * (1 - 0.5 ** len(letters(text)))
    reason = f"read so in {frames} frame{'s' * (frames != 1)}, {score:.0%} sure"
    rival = f", and also as “{max(others, key=others.count)}”" if others else ""
    return Doubt(1 - trust * len(alike) / max(len(readings), 1), reason + rival)


def doubtful_strips(store: Store, clips: Sequence[SceneSet]) -> list[tuple[Strip, Doubt]]:
    """The most doubtful first."""
    found = []
    for doubt, clip, track_id in sorted(doubts(store, clips), key=lambda one: -one[0].level):
        if track_id in clip.labels.dropped_track_ids or clip.labels.corrected:
            continue
        found += [(s, doubt) for s in film_strips(load_scenes(store, [clip]), only=track_id)]
        if len(found) == MAX_STRIPS:
            break
    return found


def doubts(store: Store, clips: Sequence[SceneSet]) -> Iterator[tuple[Doubt, SceneSet, int]]:
    """For each confirmed track that was seeded in one of the clips: that clip, and its ID."""
    joins = lru_cache(1)(partial(store.load, kind=list[JoinedClip]))
    sightings, homes = defaultdict[tuple[str, int], list[Sighting]](list), {}
    for clip in clips:
        fuse = clip.labels.fuse
        carry = next(carry for number, _, carry in fuse.nearby if number == fuse.number)
        joined, tracks = joins(fuse.join_key)[fuse.number], store.load(carry.key, list[Track])
        for identity, track in zip(joined.identities, tracks, strict=True):
            if identity.track_id in joined.track_ids:
                sightings[key := (fuse.join_key, identity.track_id)] += track.sightings
                homes[key] = identity.text, clip
    for key, (text, clip) in homes.items():
        yield doubt_of(text, sightings[key]), clip, key[1]
