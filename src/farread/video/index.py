"""One pass over a recording that notes its timestamps, keyframes and cuts."""

import itertools
from dataclasses import dataclass

import numpy as np

from farread.arrays import Floats
from farread.stopping import check_stop
from farread.video.decode import PICTURES_PER_SECOND, DamageError, decode
from farread.video.sources import Source

CUT_CHANGE = 0.5
"""A cut changes the thumbnail at least this much, where 1 is an unrelated picture."""

CUT_CONTRAST = 3
"""It also changes it this many times more than nearby frames do, which a fast pan does not."""


@dataclass(frozen=True)
class Index:
    frame_count: int
    frames_per_second: float
    stamps: tuple[int, ...]
    """Each frame's `Frame.stamp`. Empty if some are missing or out of order: then nobody seeks."""
    keyframes: tuple[int, ...]
    cuts: tuple[int, ...]
    """The frames that start a new shot or a new picture size."""
    damage: str = ""
    """Why the recording broke off after `frame_count` frames, if it did."""


def build_index(source: Source) -> Index:
    stamps: list[int | None] = []
    seconds: list[float] = []
    changes: list[float] = []
    keyframes: list[int] = []
    size, pattern, damage = None, np.zeros(1), ""
    try:
        for number, frame in enumerate(decode(source)):
            check_stop()
            before, pattern = pattern, _pattern(frame.thumbnail(64, 36))
            changes.append(np.mean((pattern - before) ** 2) / 2 if frame.size == size else np.inf)
            size = frame.size
            stamps.append(frame.stamp)
            seconds.append(frame.seconds)
            if frame.is_key:
                keyframes.append(number)
    except DamageError as error:
        damage = str(error).removeprefix(f"{source.path}: ")
    known = tuple(stamp for stamp in stamps if stamp is not None)
    seekable = len(known) == len(stamps) and all(a < b for a, b in itertools.pairwise(known))
    gap_seconds = float(np.median(np.abs(np.diff(seconds)))) if len(seconds) > 1 else 0
    return Index(
        frame_count=len(stamps),
        frames_per_second=1 / gap_seconds if gap_seconds else PICTURES_PER_SECOND,
        stamps=known if seekable else (),
        keyframes=tuple(keyframes),
        cuts=_cuts(changes),
        damage=damage,
    )


def _pattern(thumbnail: Floats) -> Floats:
    """Without brightness and contrast, so that a jump in exposure is no cut."""
    return np.asarray((thumbnail - thumbnail.mean()) / (thumbnail.std() + 2))


def _cuts(changes: list[float]) -> tuple[int, ...]:
    def stands_out(number: int) -> bool:
        nearby = changes[max(number - 3, 1) : number] + changes[number + 1 : number + 4]
        return bool(changes[number] >= CUT_CONTRAST * np.median(nearby or [0]))

    return tuple(n for n in range(1, len(changes)) if changes[n] > CUT_CHANGE and stands_out(n))
