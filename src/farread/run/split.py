"""Which clips are learnt from, which tune the student, and which test it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from farread.run.store import digest, encode
from farread.video.clips import Stretch

PROOF_SHARE, MAX_PROOF_CLIPS = 1 / 6, 16
TUNING_SHARE, MAX_TUNING_CLIPS = 1 / 10, 6


@dataclass(frozen=True)
class ClipText:
    stretch: Stretch
    track_ids: frozenset[int]
    far_track_ids: frozenset[int]
    take: str
    """Track IDs hold through all the files of one."""
    is_sampled: bool = False
    """Whether people were given frames of it to label. It then stays a test."""


@dataclass(frozen=True)
class Part:
    stretch: Stretch
    excused_track_ids: frozenset[int] = frozenset()
    """Tracks that run on into footage with an earlier use. They are not scored here."""


@dataclass(frozen=True)
class Split:
    training: tuple[Part, ...]
    tuning: tuple[Part, ...]
    proof: tuple[Part, ...]

    @cached_property
    def stretches(self) -> set[Stretch]:
        return {part.stretch for part in (*self.training, *self.tuning, *self.proof)}


def split_clips(
    clips: Sequence[ClipText],
    held_out_recordings: Collection[str],
    trained_on: Iterable[Stretch],
    max_training_clips: int,
    in_time: bool = False,
) -> Split:
    """Deal out the clips that show text, in an order that depends on nothing but their content.

    Adding the result's training clips to `trained_on` does not change the result.
    """
    learnt = _learnt(clips, trained_on)
    ordered = sorted(
        (clip for clip in clips if clip.track_ids),
        key=lambda clip: (
            not clip.is_sampled,
            not clip.far_track_ids,
            digest(encode(clip.stretch)),
        ),
    )
    pool = [clip for clip in ordered if clip.stretch.recording not in held_out_recordings]
    proof = [clip for clip in ordered if clip.stretch.recording in held_out_recordings]
    if in_time:
        late = _last_thirds(pool) - learnt
        proof += [clip for clip in pool if clip in late]
        pool = [clip for clip in pool if clip not in late]
    sampled = [clip for clip in pool if clip.is_sampled]
    richest = max(pool[len(sampled) :], key=lambda clip: len(clip.far_track_ids), default=None)
    free = [clip for clip in pool if clip is not richest and clip not in learnt]
    count = 0 if held_out_recordings or in_time else _share(len(pool), PROOF_SHARE, MAX_PROOF_CLIPS)
    count = max(count, len(sampled))
    proof, free = free[:count] + proof, free[count:]
    tuning = free[: _share(len(pool), TUNING_SHARE, MAX_TUNING_CLIPS)]
    held_out = set(proof + tuning)
    training = [clip for clip in pool if clip not in held_out][:max_training_clips]
    return _with_excuses(training, tuning, proof[:MAX_PROOF_CLIPS], learnt)


def split_again(split: Split, clips: Sequence[ClipText], trained_on: Iterable[Stretch]) -> Split:
    """Each clip keeps its use, but a later round has other tracks."""
    by_stretch = {clip.stretch: clip for clip in clips}
    training, tuning, proof = (
        [by_stretch[part.stretch] for part in parts if part.stretch in by_stretch]
        for parts in (split.training, split.tuning, split.proof)
    )
    return _with_excuses(training, tuning, proof, _learnt(clips, trained_on))


def _learnt(clips: Iterable[ClipText], trained_on: Iterable[Stretch]) -> set[ClipText]:
    earlier = defaultdict(list)
    for stretch in trained_on:
        earlier[stretch.recording].append(stretch)
    return {
        clip
        for clip in clips
        for old in earlier[clip.stretch.recording]
        if old.start < clip.stretch.stop and clip.stretch.start < old.stop
    }


def _last_thirds(clips: Iterable[ClipText]) -> set[ClipText]:
    recordings = defaultdict(list)
    for clip in sorted(clips, key=lambda clip: clip.stretch):
        recordings[clip.stretch.recording].append(clip)
    return {clip for row in recordings.values() for clip in row[round(len(row) * 2 / 3) :]}


def _with_excuses(
    training: list[ClipText], tuning: list[ClipText], proof: list[ClipText], learnt: set[ClipText]
) -> Split:
    used = [*training, *learnt]
    return Split(_parts(training, []), _parts(tuning, used), _parts(proof, used + tuning))


def _share(total: int, share: float, most: int) -> int:
    return min(max(round(total * share), 1), most)


def _parts(clips: list[ClipText], used: list[ClipText]) -> tuple[Part, ...]:
    taken = {(clip.take, id_) for clip in used for id_ in clip.track_ids}
    return tuple(
        Part(c.stretch, frozenset(i for i in c.track_ids if (c.take, i) in taken))
        for c in sorted(clips, key=lambda clip: clip.stretch)
    )
