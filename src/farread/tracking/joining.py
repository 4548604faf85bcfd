"""Joining the tracks of one piece of text, within clips and across their edges."""

import difflib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from farread.geometry.quads import ious, is_far, overlaps, stack
from farread.labels import letters
from farread.tracking.seeds import Sighting
from farread.tracking.tracks import SAME_BOX_IOU, Track
from farread.video.clips import Clip

AGREEMENT = 0.7
"""Readings whose letters are this alike back each other up."""

WORD_LETTERS = 3
"""A reading this long needs only a second detection, legible or not. Shorter is often texture."""

SURE_TEXT_SCORE = 0.95
SURE_LETTERS = 4
"""A reading this sure and this long needs nothing more."""

CONTRARY_TEXT_SCORE = 0.85
CONTRARY_LIKENESS = 0.5
"""Readings this sure, and less alike than this, are of different text."""

_TrackKey = tuple[int, int]
"""The number of a track's clip, and its place among that clip's tracks."""


@dataclass(frozen=True)
class Identity:
    track_id: int
    """From 1, and the same for one piece of text through the whole take."""
    text: str
    """Empty unless the reader confirmed it. Then the track makes ignore regions, not labels."""


@dataclass(frozen=True)
class JoinedClip:
    identities: tuple[Identity, ...]
    """One for each track that was seeded in the clip."""
    track_ids: frozenset[int]
    """The confirmed text that shows in the clip's frames, wherever it was seeded."""
    far_track_ids: frozenset[int]
    """Those of them that are far there at some time."""


def join_tracks(
    clips: Sequence[Clip], tracks_of_clips: Iterable[Sequence[Track]]
) -> list[JoinedClip]:
    """Takes one clip's tracks at a time, and holds the trails of three clips at most."""
    import networkx  # it takes a quarter of a second to load

    same: networkx.Graph[_TrackKey] = networkx.Graph()
    sightings: dict[_TrackKey, tuple[Sighting, ...]] = {}
    shows: dict[_TrackKey, set[tuple[int, bool]]] = {}
    recent: dict[_TrackKey, Track] = {}
    counts = []
    for number, tracks in enumerate(tracks_of_clips):
        new = {(number, place): track for place, track in enumerate(tracks)}
        recent = {key: track for key, track in recent.items() if key[0] >= number - 2} | new
        same.add_nodes_from(new)
        same.add_edges_from(_duplicates(new, recent, clips[number].reach))
        same.add_edges_from(_pieces(new, recent))
        for key, track in new.items():
            sightings[key] = track.sightings
            shows[key] = _where_it_shows(track, clips, number)
        counts.append(len(tracks))

    identities: dict[_TrackKey, Identity] = {}
    shown: defaultdict[tuple[int, bool], set[int]] = defaultdict(set)
    for track_id, group in enumerate(sorted(map(sorted, networkx.connected_components(same))), 1):
        text = vote([sighting for key in group for sighting in sightings[key]])
        for key in group:
            identities[key] = Identity(track_id, text)
            for place in shows[key] if text else ():
                shown[place].add(track_id)
    return [
        JoinedClip(
            tuple(identities[number, place] for place in range(count)),
            frozenset(shown[number, False] | shown[number, True]),
            frozenset(shown[number, True]),
        )
        for number, count in enumerate(counts)
    ]


def vote(sightings: Sequence[Sighting]) -> str:
    """The transcript that the clear frames favour, or nothing if too little backs it."""
    legible = sorted((s for s in sightings if s.legible), key=lambda sighting: sighting.clarity)
    ballots = list({sighting.frame_index: sighting for sighting in legible}.values())[::-1]
    weights: defaultdict[str, float] = defaultdict(float)
    for sighting in ballots:
        weights[letters(sighting.detection.text)] += sighting.clarity
    if not weights:
        return ""
    winner = max(weights, key=weights.__getitem__)
    best = next(s.detection for s in ballots if letters(s.detection.text) == winner)
    likeness = [_likeness(winner, s.detection.text) for s in ballots]
    is_sure = best.text_score >= SURE_TEXT_SCORE and len(winner) >= SURE_LETTERS
    is_agreed = sum(share >= AGREEMENT for share in likeness) >= 2
    is_seen_again = len(winner) >= WORD_LETTERS and len({s.frame_index for s in sightings}) > 1
    is_confident = any(sighting.is_confident for sighting in sightings)
    return best.text if is_confident and (is_sure or is_agreed or is_seen_again) else ""


def _duplicates(
    new: dict[_TrackKey, Track], recent: dict[_TrackKey, Track], frames: range
) -> Iterator[tuple[_TrackKey, _TrackKey]]:
    """The pairs that have the same box in most of the frames that show both."""
    agreed: Counter[tuple[_TrackKey, _TrackKey]] = Counter()
    seen_in = defaultdict(set)
    for frame_index in frames:
        keys = [key for key, track in recent.items() if track.trail.confidence_at(frame_index)]
        quads = stack(recent[key].trail.quad_at(frame_index) for key in keys)
        for key in keys:
            seen_in[key].add(frame_index)
        pairs = np.argwhere(np.tril(ious(quads, quads) >= SAME_BOX_IOU, -1))
        agreed.update((keys[i], keys[j]) for i, j in pairs if keys[i] in new)
    for (a, b), count in agreed.items():
        if count > 0.7 * len(seen_in[a] & seen_in[b]) and not _read_apart(recent[a], recent[b]):
            yield a, b


def _read_apart(a: Track, b: Track) -> bool:
    """After a gap, a trail can land on a look-alike, such as the next car's number plate."""
    ours, theirs = (
        {s.detection.text for s in t.sightings if s.detection.text_score >= CONTRARY_TEXT_SCORE}
        for t in (a, b)
    )
    likeness = itertools.starmap(_likeness, itertools.product(ours, theirs))
    return max(likeness, default=1) < CONTRARY_LIKENESS


def _likeness(a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, letters(a), letters(b)).ratio()


def _pieces(
    new: dict[_TrackKey, Track], recent: dict[_TrackKey, Track]
) -> Iterator[tuple[_TrackKey, _TrackKey]]:
    """The pairs that read alike, where one was lost and the other shows up on its guessed path."""
    by_text = defaultdict(list)
    for key, track in recent.items():
        by_text[letters(vote(track.sightings))].append(key)
    by_text.pop("", None)
    for a, b in itertools.chain(*(itertools.permutations(keys, 2) for keys in by_text.values())):
        ours, theirs = recent[a].trail, recent[b].trail
        if (a in new or b in new) and ours.seen_span.stop <= theirs.seen_span.start:
            ends = (ours.seen_span[-1], theirs.seen_span[0])
            shared = (index for index in ends if index in ours.frames and index in theirs.frames)
            if any(overlaps(ours.quad_at(i)[None], theirs.quad_at(i)[None]) > 0.3 for i in shared):
                yield a, b


def _where_it_shows(track: Track, clips: Sequence[Clip], home: int) -> set[tuple[int, bool]]:
    """Pairs of a clip's number and whether the text is far there. Fixed text shows nowhere."""
    trail = track.trail
    seen = filter(trail.confidence_at, trail.frames if track.moves else ())
    near = range(max(home - 2, 0), min(home + 3, len(clips)))  # files may repeat frames
    return {(n, is_far(trail.quad_at(i))) for i in seen for n in near if i in clips[n].frames}
