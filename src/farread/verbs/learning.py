"""`learn`, and its two halves `label` and `train`. Each resumes where an earlier call stopped."""

import logging
from dataclasses import replace
from pathlib import Path

from farread.atomic import write_whole
from farread.errors import InputError
from farread.handover import hand_over
from farread.paths import PathName, PathNames, as_name, as_paths
from farread.recipe import Recipe, deployed_at, find_recipe, with_mask
from farread.run.folder import RunFolder
from farread.run.intake import (
    NoFramesError,
    SourceFinder,
    choose_teacher,
    survey,
    update_job,
    with_recipe,
)
from farread.run.job import SAVED_PREDICTIONS, Job, model_key
from farread.run.local import run_locally
from farread.run.plan import about_to_train, check_learnable
from farread.run.results import Result, summarise_inputs
from farread.run.store import FolderStore
from farread.run.teacher import Teacher
from farread.tracking.trackers import Trackers
from farread.training.teaching import check_trainable
from farread.video.masks import find_mask
from farread.video.sifting import open_footage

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
    run = RunFolder(out)
    chosen = _choose_recipe(run, recipe, deploy_size, mask)
    return _start(run, videos, holdout, teacher, reader, chosen, progress, then_train=True)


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
    run = RunFolder(out)
    chosen = _choose_recipe(run, recipe, deploy_size, mask)
    return _start(run, videos, holdout, teacher, reader, chosen, progress, then_train=False)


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
    job, chosen = folder.read_job(), _choose_recipe(folder, recipe, deploy_size)
    _check_trainable(folder, Teacher(job.detector, job.reader), f"{run}'s teacher")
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


def _choose_recipe(
    run: RunFolder,
    recipe: Recipe | PathName | None,
    deploy_size: int | None,
    mask: PathNames | None = None,
) -> Recipe:
    """The deploy size and the mask belong to the user's rig, so they outlast a change of recipe."""
    old = run.read_job().recipe if run.exists else Recipe()
    new = old if recipe is None else find_recipe(recipe)
    kept = new.sampling.deploy_size or old.sampling.deploy_size
    parts = new.labelling.mask or old.labelling.mask if mask is None else find_mask(mask)
    return with_mask(deployed_at(new, kept if deploy_size is None else deploy_size), parts)


def _start(
    run: RunFolder,
    videos: PathNames,
    holdout: PathNames,
    teacher: PathName | None,
    reader: PathName | None,
    recipe: Recipe,
    progress: bool,
    then_train: bool,
) -> Result:
    run.check_usable()
    if not (paths := as_paths(videos)):
        raise InputError("no input was named")
    found = open_footage(paths, as_paths(holdout), recipe.labelling.mask)
    name = as_name(teacher, "FARREAD_TEACHER")
    chosen = choose_teacher(run, name, as_name(reader, "FARREAD_READER"))
    if then_train:
        _check_trainable(run, chosen, name or "the teacher")
    Trackers(recipe.tracking).check()
    footage = survey(found, progress)
    with run.locked():
        job = update_job(run, footage, chosen, recipe, Path(name) if name else None)
        sources = SourceFinder(job, footage.sources)
        _label(run, job, sources, progress)
        return _train(run, job, sources, progress) if then_train else _result(run, job)


def _check_trainable(run: RunFolder, teacher: Teacher, name: str) -> None:
    if teacher.detector == SAVED_PREDICTIONS:
        raise InputError(
            f"{name}: saved predictions have no weights to train; use `farread label`, and "
            "`farread export` for that detector's own trainer"
        )
    model = teacher.detector.model
    check_trainable(teacher.models.get(model) or run.store.read(model_key(model)), name)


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
    good = run.read_good_student()
    verdict = hand_over(job, run.store, FolderStore(run.path))
    if good and verdict.outcome != "better":
        for name, content in good.items():
            write_whole(run.earlier_student / name, content)
        logger.warning("the student before this one was better: it is in %s", run.earlier_student)
    return replace(_result(run, job), verdict=verdict, student=run.student, report=run.report)


def _result(run: RunFolder, job: Job) -> Result:
    return Result(run.path, summarise_inputs(job, run.store), job.skipped, job.has_detector)
