"""The tracks that the student learnt from which are most likely to be wrong."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from farread.labels import letters
from farread.models.protocols import Detection
from farread.report.strips import MAX_STRIPS, Strip, film_strips
from farread.report.wording import counted
from farread.run.job import Spot
from farread.run.scenes import load_scenes
from farread.run.store import Store
from farread.run.tasks import SceneSet
from farread.tracking.joining import JoinedClip
from farread.tracking.tracks import Track


@dataclass
class Evidence:
    """What backs one confirmed track."""

    clip: SceneSet
    track_id: int
    text: str
    readings: list[tuple[int, Detection]] = field(default_factory=list)
    """The legible ones, each with its frame index."""
    likeness: float = 0
    """The median of how well the tracker's view matched, on its best trail."""

    @property
    def _alike(self) -> list[tuple[int, float]]:
        wanted = letters(self.text)
        return [(n, one.text_score) for n, one in self.readings if letters(one.text) == wanted]

    @property
    def trust(self) -> float:
        """In the transcript: high if it is long, and was read often, surely and always alike."""
        if not (alike := self._alike):
            return 0
        often, long = (1 - 0.5**count for count in (len(dict(alike)), len(letters(self.text))))
        return (
            max(score for _, score in alike) ** 4 * often * long * len(alike) / len(self.readings)
        )

    @property
    def how_read(self) -> str:
        others = [one.text for _, one in self.readings if letters(one.text) != letters(self.text)]
        rival = f", and also as “{max(others, key=others.count)}”" if others else ""
        return f"may be misread: read so in {counted(len(dict(self._alike)), 'frame')}{rival}"

    @property
    def how_followed(self) -> str:
        return f"may have slid: it matched its clear view by only {self.likeness:.0%}"


def doubtful_strips(store: Store, clips: Sequence[SceneSet]) -> list[tuple[Strip, str]]:
    """In turn the worst read and the worst followed, each with the reason."""
    tracks = gather_evidence(store, [clip for clip in clips if not clip.labels.corrected])
    strips: dict[Spot, tuple[Strip, str]] = {}
    misread = ((one, one.how_read) for one in sorted(tracks, key=lambda one: one.trust))
    slid = ((one, one.how_followed) for one in sorted(tracks, key=lambda one: one.likeness))
    for one, reason in itertools.chain.from_iterable(zip(misread, slid, strict=True)):
        for strip in film_strips(load_scenes(store, [one.clip]), only=one.track_id):
            strips.setdefault(strip.spot, (strip, reason))
        if len(strips) == MAX_STRIPS:
            break
    return list(strips.values())


def gather_evidence(store: Store, clips: Sequence[SceneSet]) -> list[Evidence]:
    """For each track that was seeded in one of the clips, and is not dropped."""
    joins = lru_cache(1)(partial(store.load, kind=list[JoinedClip]))
    found: dict[tuple[str, int], Evidence] = {}
    for clip in clips:
        fuse = clip.labels.fuse
        carry = next(carry for number, _, carry in fuse.nearby if number == fuse.number)
        joined, tracks = joins(fuse.join_key)[fuse.number], store.load(carry.key, list[Track])
        for identity, track in zip(joined.identities, tracks, strict=True):
            if (track_id := identity.track_id) in joined.track_ids - clip.labels.dropped_track_ids:
                one = found.setdefault(
                    (fuse.join_key, track_id), Evidence(clip, track_id, identity.text)
                )
                one.readings += [(s.frame_index, s.detection) for s in track.sightings if s.legible]
                matches = track.trail.confidences[track.trail.confidences > 0]
                one.likeness = max(one.likeness, float(np.median(matches)))
    return list(found.values())
