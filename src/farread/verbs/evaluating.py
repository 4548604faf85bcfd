"""`evaluate`: tracks or labels against truth."""

from pathlib import Path
from typing import Literal

from farread.errors import InputError
from farread.evaluation.labels import LabelFigures, score_labels
from farread.evaluation.tracking import TrackingFigures, score_tracking
from farread.formats.icdar import Boxes, read_icdar
from farread.paths import PathName


def evaluate(
    what: Literal["tracking", "labels"], truth: PathName, found: PathName
) -> TrackingFigures | LabelFigures:
    """Score what `track` or `export` wrote.

    `truth` and `found` are two ICDAR XML files, or two folders in which `NAME_GT.xml` goes with
    `NAME.xml`.
    """
    if what not in ("tracking", "labels"):
        raise InputError(f"{what}: there is only 'tracking' and 'labels' to evaluate")
    clips = [(read_icdar(a), read_icdar(b)) for a, b in _pairs(Path(truth), Path(found))]
    if what == "tracking" and _are_unrelated(clips):
        raise InputError(f"{found}: no track has the ID of a word in {truth}")
    figures = score_labels(clips) if what == "labels" else score_tracking(clips)
    if figures is None:
        raise InputError(f"{truth}: no word gets tall enough, after its first frame, to be a seed")
    return figures


def _are_unrelated(clips: list[tuple[Boxes, Boxes]]) -> bool:
    """Whether there are tracks, and none has a true word's ID."""
    true_ids, our_ids = (
        {box.object_id for boxes in side for group in boxes.values() for box in group}
        for side in zip(*clips, strict=True)
    )
    return bool(our_ids) and our_ids.isdisjoint(true_ids)


def _pairs(truth: Path, found: Path) -> list[tuple[Path, Path]]:
    if not truth.is_dir():
        return [(truth, found)]
    if not found.is_dir():
        raise InputError(f"{found}: not a folder, though the truth is one")
    paths = sorted(truth.rglob("[!.]*_GT.xml"))
    if not paths:
        raise InputError(f"{truth}: the folder holds no files named NAME_GT.xml")
    names = (str(path.relative_to(truth)).removesuffix("_GT.xml") for path in paths)
    return [(path, found / f"{name}.xml") for path, name in zip(paths, names, strict=True)]
