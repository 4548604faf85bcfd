"""`learn`, and its two halves `label` and `train`. Each resumes where an earlier call stopped."""

import logging
from dataclasses import replace

from farread.atomic import write_whole
from farread.handover import hand_over, verdict_of
from farread.paths import PathName, PathNames, as_paths
from farread.recipe import Recipe
from farread.run.folder import RunFolder
from farread.run.intake import (
    NoFramesError,
    SourceFinder,
    survey,
    update_job,
    with_recipe,
)
from farread.run.job import Job
from farread.run.local import run_locally
from farread.run.plan import about_to_train, check_learnable, last_round
from farread.run.results import Result, summarise_inputs
from farread.run.store import FolderStore
from farread.run.teacher import Teacher
from farread.verbs.requests import Request, check_request, check_teacher, choose_recipe

logger = logging.getLogger("farread")


def learn(
    videos: PathNames,
    out: PathName,
    *,
    teacher: PathName | None = None,
    reader: PathName | None = None,
    recipe: Recipe | PathName | None = None,
    deploy_size: int | None = None,
    mask: PathNames | None = None,
    holdout: PathNames = (),
    progress: bool = True,
) -> Result:
    """Label `videos`, train a student, test it and write a report, all into the folder `out`.

    If `out` is a run already, the videos are added to it, and what is not named stays as it was.
    `deploy_size` is the long side that your pipeline shrinks frames to.
    `mask` has the parts of the frame to leave out, such as "bottom=20%".
    `holdout` names videos to test on, in place of a share of the others.
    """
    request = check_request(videos, out, teacher, reader, recipe, deploy_size, mask, holdout, True)
    return _start(request, progress)


def label(
    videos: PathNames,
    out: PathName,
    *,
    teacher: PathName | None = None,
    reader: PathName | None = None,
    recipe: Recipe | PathName | None = None,
    deploy_size: int | None = None,
    mask: PathNames | None = None,
    holdout: PathNames = (),
    progress: bool = True,
) -> Result:
    """The first half of `learn`. `teacher` may also be another detector's saved predictions."""
    request = check_request(videos, out, teacher, reader, recipe, deploy_size, mask, holdout, False)
    return _start(request, progress)


def train(
    run: PathName,
    *,
    recipe: Recipe | PathName | None = None,
    deploy_size: int | None = None,
    videos: PathNames = (),
    progress: bool = True,
) -> Result:
    """The second half of `learn`: train a student on a labelled run, test it and write a report.

    Frames are looked for where they were, and among `videos`. Without them, later rounds keep the
    first round's labels, and neither the labelling nor the deploy size can change.
    """
    folder = RunFolder(run)
    job, chosen = folder.read_job(), choose_recipe(folder, recipe, deploy_size)
    check_teacher(folder, Teacher(job.detector, job.reader), f"{run}'s teacher")
    with folder.locked():
        job = replace(with_recipe(folder.read_job(), chosen), has_frames=True)
        sources = SourceFinder(job, {}, as_paths(videos))
        try:
            _label(folder, job, sources, progress)
        except NoFramesError as error:
            if not job.edits.corrected:
                raise
            _label(folder, job := replace(job, has_frames=False), sources, progress)
            logger.warning("%s. Without it, corrections count only in the crops at hand", error)
        return _train(folder, job, sources, progress)


def _start(request: Request, progress: bool) -> Result:
    run, footage = request.run, survey(request.footage, progress)
    with run.locked():
        job = update_job(run, footage, request.teacher, request.recipe, request.teacher_path)
        sources = SourceFinder(job, footage.sources)
        _label(run, job, sources, progress)
        return _train(run, job, sources, progress) if request.trains else _result(run, job)


def _label(run: RunFolder, job: Job, sources: SourceFinder, progress: bool) -> None:
    run_locally(job, run.store, "crops" if job.has_detector else "labels", sources, progress)
    check_learnable(job, run.store)


def _train(run: RunFolder, job: Job, sources: SourceFinder, progress: bool) -> Result:
    run.write_job(job := about_to_train(job, run.store))
    try:
        run_locally(job, run.store, "student", sources, progress)
    except NoFramesError as error:
        logger.warning("%s. Without it, later rounds keep the first round's labels", error)
        run.write_job(job := replace(job, has_frames=False))
        run_locally(job, run.store, "student", sources, progress)
    verdict = verdict_of(last_round(job, run.store), run.store)
    if verdict.outcome != "better" and (good := run.read_good_student()):
        for name, content in good.items():
            write_whole(run.earlier_student / name, content)
        logger.warning("the student before this one was better: it is in %s", run.earlier_student)
    hand_over(job, run.store, FolderStore(run.path))
    return replace(_result(run, job), verdict=verdict, student=run.student, report=run.report)


def _result(run: RunFolder, job: Job) -> Result:
    return Result(run.path, summarise_inputs(job, run.store), job.skipped, job.has_detector)
