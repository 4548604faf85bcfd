"""`learn`, and its two halves `label` and `train`. Each resumes where an earlier call stopped."""

from dataclasses import replace

from farread.handover import hand_over
from farread.paths import PathName, PathNames, as_name, as_paths
from farread.recipe import Recipe, find_recipe
from farread.run.folder import RunFolder
from farread.run.intake import SourceFinder, choose_teacher, open_footage, survey, update_job
from farread.run.job import Job, model_key
from farread.run.local import run_locally
from farread.run.plan import about_to_train, check_learnable, plan_student
from farread.run.results import Result, summarise_inputs
from farread.run.store import FolderStore
from farread.tracking.trackers import Trackers
from farread.training.student import check_trainable


def learn(
    videos: PathNames,
    out: PathName,
    *,
    teacher: PathName | None = None,
    reader: PathName | None = None,
    recipe: Recipe | PathName | None = None,
    holdout: PathNames = (),
    progress: bool = True,
) -> Result:
    """Label `videos`, train a student, test it and write a report, all into the folder `out`.

    If `out` is a run already, the videos are added to it, and what is not named stays as it was.
    `holdout` names videos to test on, in place of a share of the others.
    """
    return _start(
        RunFolder(out), videos, holdout, teacher, reader, recipe, progress, then_train=True
    )


def label(
    videos: PathNames,
    out: PathName,
    *,
    teacher: PathName | None = None,
    reader: PathName | None = None,
    recipe: Recipe | PathName | None = None,
    holdout: PathNames = (),
    progress: bool = True,
) -> Result:
    """The first half of `learn`. After it, `train` and `export` no longer need the videos."""
    return _start(
        RunFolder(out), videos, holdout, teacher, reader, recipe, progress, then_train=False
    )


def train(
    run: PathName,
    *,
    recipe: Recipe | PathName | None = None,
    videos: PathNames = (),
    progress: bool = True,
) -> Result:
    """The second half of `learn`: train a student on a labelled run, test it and write a report.

    A recipe that labels differently needs the frames again. They are looked for among `videos`.
    """
    folder, chosen = RunFolder(run), None if recipe is None else find_recipe(recipe)
    check_trainable(folder.store.read(model_key(folder.read_job().detector)), f"{run}'s teacher")
    with folder.locked():
        job = folder.read_job()
        folder.write_job(job := replace(job, recipe=chosen or job.recipe))
        sources = SourceFinder(job, {}, as_paths(videos))
        return _train(folder, job, _label(folder, job, sources, progress), sources, progress)


def _start(
    run: RunFolder,
    videos: PathNames,
    holdout: PathNames,
    teacher: PathName | None,
    reader: PathName | None,
    recipe: Recipe | PathName | None,
    progress: bool,
    then_train: bool,
) -> Result:
    run.check_usable()
    chosen = None if recipe is None else find_recipe(recipe)
    found = open_footage(as_paths(videos), as_paths(holdout))
    name = as_name(teacher, "FARREAD_TEACHER")
    pair = choose_teacher(run, name, as_name(reader, "FARREAD_READER"))
    if then_train:
        check_trainable(pair.detector, name or "the teacher")
    if chosen is not None:
        Trackers(chosen.tracking).check()
    footage = survey(found, progress)
    with run.locked():
        job = update_job(run, footage, pair, chosen)
        sources = SourceFinder(job, footage.sources)
        labelled = _label(run, job, sources, progress)
        return _train(run, job, labelled, sources, progress) if then_train else labelled


def _label(run: RunFolder, job: Job, sources: SourceFinder, progress: bool) -> Result:
    run_locally(job, run.store, "crops", sources, progress)
    check_learnable(job, plan_student(job, run.store))
    return Result(run.path, summarise_inputs(job, run.store))


def _train(
    run: RunFolder, job: Job, labelled: Result, sources: SourceFinder, progress: bool
) -> Result:
    plan = plan_student(job, run.store)
    run.write_job(job := about_to_train(job, plan))
    run_locally(job, run.store, "student", sources, progress)
    verdict = hand_over(job, run.store, plan, FolderStore(run.path))
    return replace(labelled, verdict=verdict, student=run.student, report=run.report)
