"""`evaluate`: tracks, labels or detections against truth, or a student against its teacher."""

import logging
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from farread.errors import InputError
from farread.evaluation.detection import MATCH_IOU
from farread.evaluation.labels import LabelFigures, match_files, score_labels
from farread.evaluation.photos import PhotoFigures, score_photos
from farread.evaluation.proof import Proof
from farread.evaluation.scorecard import Scorecard, Scorecards, scorecard
from farread.evaluation.tracking import TrackingFigures, score_tracking
from farread.formats.boxes import Boxes
from farread.formats.names import XmlFiles
from farread.formats.reading import TRUTH_ENDING, read_labels, read_one
from farread.paths import PathName
from farread.report.plot import check_plot, write_plot
from farread.run.folder import RunFolder
from farread.run.plan import last_round, next_tasks

logger = logging.getLogger("farread")

Subject: TypeAlias = Literal["tracking", "labels", "detection", "photos", "student"]
Evaluation: TypeAlias = TrackingFigures | LabelFigures | PhotoFigures | Scorecard | Scorecards


def evaluate(
    what: Subject,
    truth: PathName,
    found: PathName | None = None,
    *,
    iou: float | None = None,
    plot: PathName | None = None,
) -> Evaluation:
    """Score what `track`, `export` or `detect` wrote, or the `student` of the run named `truth`.

    `truth` is a file or a folder in any format that is read, and `found` a file or a folder of
    `NAME.xml`. `iou` is for `detection`, and `plot` for that and for `student`.
    """
    if what not in get_args(Subject):
        raise InputError(f"{what}: there is only {', '.join(get_args(Subject))} to evaluate")
    if (found is None) != (what == "student"):
        raise InputError(f"{what}: name {'TRUTH and FOUND' if found is None else 'only a run'}")
    if iou is not None and not (what == "detection" and 0 < iou <= 1):
        raise InputError("the IoU is for 'detection' only, and must be above 0 and at most 1")
    if plot is not None:
        if what not in ("detection", "student"):
            raise InputError(f"{what}: only 'detection' and 'student' have a plot")
        check_plot(Path(plot))
    if found is None:
        cards = _held_out_cards(RunFolder(truth))
        if plot is not None:
            write_plot(Path(plot), {"teacher": cards.teacher, "student": cards.student})
        return cards
    clips = _pairs(Path(truth), Path(found))
    if what == "photos":
        return score_photos(clips)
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


def _pairs(truth: Path, found: Path) -> list[tuple[Boxes, Boxes]]:
    if found.name.lower().endswith(TRUTH_ENDING) and not truth.name.lower().endswith(TRUTH_ENDING):
        raise InputError(f"{found}: the truth comes first, and what was found second")
    if not found.is_dir():
        ours = read_one(found, found.stem)
        return [(read_one(truth, found.absolute().with_suffix("").as_posix()), ours)]
    files, pairs, missing = XmlFiles(found), dict[Path, tuple[Boxes, Boxes]](), []
    for one in read_labels(truth):
        if (path := files.named(one.name)) in pairs:
            raise InputError(f"{path}: it fits more than one video of {truth}, such as {one.name}")
        if path.exists():
            pairs[path] = one.boxes, read_one(path, one.name)
        else:
            missing.append(path)
    # One file for a whole data set can't be cut down to a test split, as a folder can.
    if missing and (truth.is_dir() or not pairs):
        raise InputError(f"{missing[0]}: no such file")
    if missing:
        logger.warning(
            "%s: only %d of its %d videos are in %s",
            truth,
            len(pairs),
            len(pairs) + len(missing),
            found,
        )
    return list(pairs.values())
