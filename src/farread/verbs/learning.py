"""`learn`, and its two halves `label` and `train`. Each resumes where an earlier call stopped."""

from dataclasses import replace

from farread.errors import InputError
from farread.evaluation.proof import Proof, judge
from farread.models.pair import ModelPair
from farread.recipe import Recipe, find_recipe
from farread.report.page import write_report
from farread.run.folder import RunFolder
from farread.run.intake import SourceFinder, choose_teacher, open_footage, survey, update_job
from farread.run.job import Job, model_key
from farread.run.local import run_locally
from farread.run.plan import plan_student, stretch_of
from farread.run.results import Result, summarise_inputs
from farread.run.student import write_student
from farread.tracking.trackers import Trackers
from farread.training.graph import UnsupportedGraphError
from farread.training.student import Trained, check_trainable
from farread.verbs.paths import PathName, PathNames, as_name, as_paths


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
    run: PathName, *, recipe: Recipe | PathName | None = None, progress: bool = True
) -> Result:
    """The second half of `learn`: train a student on a labelled run, test it and write a report."""
    folder, chosen = RunFolder(run), None if recipe is None else find_recipe(recipe)
    _check_trainable(folder.store.read(model_key(folder.read_job().detector)), f"{run}'s teacher")
    with folder.locked():
        job = folder.read_job()
        folder.write_job(job := replace(job, recipe=chosen or job.recipe))
        sources = SourceFinder(job, {})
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
        _check_trainable(pair.detector, name or "the teacher")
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
    if not plan_student(job, run.store).train.training:
        first, *others = (entry.path for entry in job.inputs if not entry.held_out)
        where = f"{first} and {len(others)} more" if others else first
        raise InputError(
            f"{where}: no legible text to learn from; it needs to come near enough for the "
            "teacher to read it, and to move in the picture"
        )
    return Result(run.path, summarise_inputs(job, run.store))


def _train(
    run: RunFolder, job: Job, labelled: Result, sources: SourceFinder, progress: bool
) -> Result:
    store, plan = run.store, plan_student(job, run.store)
    learnt = {*job.trained_on, *(stretch_of(scenes.crop.fuse) for scenes in plan.train.training)}
    run.write_job(job := replace(job, trained_on=tuple(sorted(learnt))))
    run_locally(job, store, "student", sources, progress)
    verdict = judge(store.load(plan.key, Proof))
    student = ModelPair(
        store.load(plan.train.key, Trained).detector, store.read(model_key(job.reader))
    )
    write_student(run.student, student, verdict, job.trained_on)
    write_report(run.report, job, store, plan, labelled.inputs, verdict)
    return replace(labelled, verdict=verdict, student=run.student, report=run.report)


def _check_trainable(detector: bytes, name: str) -> None:
    try:
        check_trainable(detector)
    except UnsupportedGraphError as error:
        raise InputError(f"{name}: farread can't train this detector: {error}") from error
