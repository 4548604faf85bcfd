"""Which clips are learnt from, which tune the student, and which test it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from farread.run.store import digest, encode
from farread.video.clips import Stretch

PROOF_SHARE, MAX_PROOF_CLIPS = 1 / 6, 16
TUNING_SHARE, MAX_TUNING_CLIPS = 1 / 10, 6


@dataclass(frozen=True)
class ClipText:
    stretch: Stretch
    track_ids: frozenset[int]
    far_track_ids: frozenset[int]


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


def split_clips(
    clips: Sequence[ClipText],
    held_out_recordings: Collection[str],
    trained_on: Iterable[Stretch],
    max_training_clips: int,
) -> Split:
    """Deal out the clips that show text, in an order that depends on nothing but their content.

    Adding the result's training clips to `trained_on` does not change the result.
    """
    learnt = defaultdict(list)
    for stretch in trained_on:
        learnt[stretch.recording].append(stretch)

    def was_learnt(clip: ClipText) -> bool:
        ours = clip.stretch
        return any(
            old.start < ours.stop and ours.start < old.stop for old in learnt[ours.recording]
        )

    ordered = sorted(
        (clip for clip in clips if clip.track_ids),
        key=lambda clip: (not clip.far_track_ids, digest(encode(clip.stretch))),
    )
    pool = [clip for clip in ordered if clip.stretch.recording not in held_out_recordings]
    richest = max(pool, key=lambda clip: len(clip.far_track_ids), default=None)
    free = [clip for clip in pool if clip is not richest and not was_learnt(clip)]
    if held_out_recordings:
        proof = [clip for clip in ordered if clip.stretch.recording in held_out_recordings]
        proof = proof[:MAX_PROOF_CLIPS]
    else:
        count = _share(len(pool), PROOF_SHARE, MAX_PROOF_CLIPS)
        proof, free = free[:count], free[count:]
    tuning = free[: _share(len(pool), TUNING_SHARE, MAX_TUNING_CLIPS)]
    held_out = {clip.stretch for clip in proof + tuning}
    training = [clip for clip in pool if clip.stretch not in held_out][:max_training_clips]
    used = training + [clip for clip in ordered if was_learnt(clip)]
    return Split(_parts(training, []), _parts(tuning, used), _parts(proof, used + tuning))


def _share(total: int, share: float, most: int) -> int:
    return min(max(round(total * share), 1), most)


def _parts(clips: list[ClipText], used: list[ClipText]) -> tuple[Part, ...]:
    taken = {(clip.stretch.recording, id_) for clip in used for id_ in clip.track_ids}
    return tuple(
        Part(c.stretch, frozenset(i for i in c.track_ids if (c.stretch.recording, i) in taken))
        for c in sorted(clips, key=lambda clip: clip.stretch)
    )
