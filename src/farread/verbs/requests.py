"""What `learn`, `label` and `estimate` are asked, checked before any time is spent on it."""

from dataclasses import dataclass
from pathlib import Path

from farread.errors import InputError
from farread.models.engines.choice import may_use_cuda
from farread.paths import PathName, PathNames, as_name, as_paths
from farread.recipe import Recipe, deployed_at, find_recipe, with_mask
from farread.run.folder import RunFolder
from farread.run.intake import choose_teacher
from farread.run.job import SAVED_PREDICTIONS, model_key
from farread.run.teacher import Teacher
from farread.tracking.trackers import Trackers
from farread.training.teaching import check_trainable
from farread.video.masks import find_mask
from farread.video.sifting import Named, open_footage


@dataclass(frozen=True)
class Request:
    run: RunFolder
    footage: list[Named]
    teacher: Teacher
    teacher_path: Path | None
    recipe: Recipe
    trains: bool


def check_request(
    videos: PathNames,
    out: PathName,
    teacher: PathName | None,
    reader: PathName | None,
    recipe: Recipe | PathName | None,
    deploy_size: int | None,
    mask: PathNames | None,
    holdout: PathNames,
    trains: bool,
) -> Request:
    """It writes nothing."""
    settings = choose_recipe(run := RunFolder(out), recipe, deploy_size, mask)
    run.check_usable()
    may_use_cuda()
    if not (paths := as_paths(videos)):
        raise InputError("no input was named")
    footage = open_footage(paths, as_paths(holdout), settings.labelling.mask)
    name = as_name(teacher, "FARREAD_TEACHER")
    chosen = choose_teacher(run, name, as_name(reader, "FARREAD_READER"))
    if trains:
        check_teacher(run, chosen, name or "the teacher")
    Trackers(settings.tracking).check()
    return Request(run, footage, chosen, Path(name) if name else None, settings, trains)


def choose_recipe(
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


def check_teacher(run: RunFolder, teacher: Teacher, name: str) -> None:
    if teacher.detector == SAVED_PREDICTIONS:
        raise InputError(
            f"{name}: saved predictions have no weights to train; use `farread label`, and "
            "`farread export` for that detector's own trainer"
        )
    model = teacher.detector.model
    check_trainable(teacher.models.get(model) or run.store.read(model_key(model)), name)
