"""One bad file among many is left out, so that it does not cost a user the rest."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from farread.errors import InputError
from farread.video.decode import check_decodes
from farread.video.masks import check_mask
from farread.video.sources import Source, find_sources


@dataclass(frozen=True)
class Named:
    source: Source
    held_out: bool
    fault: str
    """Why it can't be used, if it can't."""


def open_footage(
    videos: Sequence[Path], holdout: Sequence[Path], mask: Sequence[str]
) -> list[Named]:
    """Each is opened before time is spent on any. Neither group may be all bad."""
    named = []
    for paths, held_out in ((videos, False), (holdout, True)):
        faults = sift(sources := find_sources(paths) if paths else [], mask, _check_video)
        named += [Named(source, held_out, faults.get(source, "")) for source in sources]
    return named


def sift(
    sources: Sequence[Source],
    mask: Sequence[str],
    size_of: Callable[[Source], tuple[int, int]] = check_decodes,
) -> dict[Source, str]:
    """Why each bad one is bad, if any is good. The mask must suit all the good ones."""
    sizes, faults = dict[tuple[int, int], Path](), {}
    for source in sources:
        try:
            sizes.setdefault(size_of(source), source.path)
        except InputError as error:
            faults[source] = str(error)
    if faults and not sizes:
        first, *others = faults.values()
        raise InputError(first + f"; the other {len(others)} can't be used either" * bool(others))
    for fault in faults.values():
        logging.getLogger("farread").warning("skipped %s", fault)
    for size, path in sizes.items():
        check_mask(mask, size, path)
    return {source: fault.removeprefix(f"{source.path}: ") for source, fault in faults.items()}


def _check_video(source: Source) -> tuple[int, int]:
    if source.pictures and not source.is_folder:
        raise InputError(f"{source.path}: a picture, not a video; name a folder of frames")
    return check_decodes(source)
