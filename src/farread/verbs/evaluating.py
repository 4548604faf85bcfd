"""`evaluate`: tracks, labels or detections against truth, or a student against its teacher."""

from pathlib import Path
from typing import Literal, TypeAlias, get_args

from farread.errors import InputError
from farread.evaluation.detection import MATCH_IOU
from farread.evaluation.labels import LabelFigures, match_files, score_labels
from farread.evaluation.proof import Proof
from farread.evaluation.scorecard import Scorecard, Scorecards, scorecard
from farread.evaluation.tracking import TrackingFigures, score_tracking
from farread.formats.icdar import Boxes, files_named, read_icdar
from farread.paths import PathName
from farread.report.plot import check_plot, write_plot
from farread.run.folder import RunFolder
from farread.run.plan import last_round, next_tasks

TRUTH_ENDING = "_gt.xml"

Subject: TypeAlias = Literal["tracking", "labels", "detection", "student"]
Evaluation: TypeAlias = TrackingFigures | LabelFigures | Scorecard | Scorecards


def evaluate(
    what: Subject,
    truth: PathName,
    found: PathName | None = None,
    *,
    iou: float | None = None,
    plot: PathName | None = None,
) -> Evaluation:
    """Score what `track`, `export` or `detect` wrote, or the `student` of the run named `truth`.

    `truth` and `found` are two ICDAR XML files, or two folders in which `NAME_GT.xml` goes with
    `NAME.xml`. `iou` is for `detection`, and `plot` for that and for `student`.
    """
    if what not in get_args(Subject):
        raise InputError(f"{what}: there is only {', '.join(get_args(Subject))} to evaluate")
    if (found is None) != (what == "student"):
        raise InputError(f"{what}: name {'TRUTH and FOUND' if found is None else 'only a run'}")
    if iou is not None and not (what == "detection" and 0 < iou <= 1):
        raise InputError("the IoU is for 'detection' only, and must be above 0 and at most 1")
    if plot is not None:
        if what in ("tracking", "labels"):
            raise InputError(f"{what}: only 'detection' and 'student' have a plot")
        check_plot(Path(plot))
    if found is None:
        cards = _held_out_cards(RunFolder(truth))
        if plot is not None:
            write_plot(Path(plot), {"teacher": cards.teacher, "student": cards.student})
        return cards
    clips = [(read_icdar(a), read_icdar(b)) for a, b in _pairs(Path(truth), Path(found))]
    if what == "detection":
        card = scorecard(match_files(clips, iou or MATCH_IOU), "frames")
        if plot is not None:
            write_plot(Path(plot), {"": card})
        return card
    if what == "tracking" and _are_unrelated(clips):
        raise InputError(f"{found}: no track has the ID of a word in {truth}")
    figures = score_labels(clips) if what == "labels" else score_tracking(clips)
    if figures is None:
        raise InputError(f"{truth}: no word gets tall enough, after its first frame, to be a seed")
    return figures


def _held_out_cards(run: RunFolder) -> Scorecards:
    job = run.read_job()
    if not run.student.is_dir() or not job.has_detector or next_tasks(job, run.store, "student"):
        raise InputError(f"{run.path}: it has no student yet; `farread train` makes one")
    proof = run.store.load(last_round(job, run.store).prove.key, Proof)
    if not proof.teacher.words:
        raise InputError(f"{run.path}: no footage was left for a test of its student")
    return Scorecards(scorecard(proof.teacher, "seconds"), scorecard(proof.student, "seconds"))


def _are_unrelated(clips: list[tuple[Boxes, Boxes]]) -> bool:
    """Whether there are tracks, and none has a true word's ID."""
    true_ids, our_ids = (
        {box.object_id for boxes in side for group in boxes.values() for box in group}
        for side in zip(*clips, strict=True)
    )
    return bool(our_ids) and our_ids.isdisjoint(true_ids)


def _pairs(truth: Path, found: Path) -> list[tuple[Path, Path]]:
    if found.name.casefold().endswith(TRUTH_ENDING) and not truth.name.casefold().endswith(
        TRUTH_ENDING
    ):
        raise InputError(f"{found}: the truth comes first, and what was found second")
    if not truth.is_dir():
        return [(truth, found)]
    if not found.is_dir():
        raise InputError(f"{found}: not a folder, though the truth is one")
    paths = [p for p in sorted(truth.rglob("[!.]*")) if p.name.casefold().endswith(TRUTH_ENDING)]
    if not paths:
        raise InputError(f"{truth}: the folder holds no files named NAME_GT.xml")
    names = [path.relative_to(truth).as_posix()[: -len(TRUTH_ENDING)] for path in paths]
    return list(zip(paths, files_named(found, names), strict=True))
