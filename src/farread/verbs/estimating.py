"""`estimate`, which is `--dry-run`: what a run would take, before it is started."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from farread.errors import InputError
from farread.forecast.scaling import Estimate, scale_up
from farread.forecast.trial import run_trial
from farread.hardware import in_lanes
from farread.paths import PathName, PathNames
from farread.recipe import Recipe
from farread.run.job import SAVED_PREDICTIONS, model_key
from farread.verbs.requests import check_request
from farread.video.excerpts import length_seconds


def estimate(
    videos: PathNames,
    out: PathName,
    *,
    teacher: PathName | None = None,
    reader: PathName | None = None,
    recipe: Recipe | PathName | None = None,
    deploy_size: int | None = None,
    mask: PathNames | None = None,
    holdout: PathNames = (),
    train: bool = True,
    progress: bool = True,
) -> Estimate:
    """The time, disk and tracks of `learn` with these arguments, or without `train` of `label`.

    It labels a sample in a temporary folder, and leaves `out` as it is. All of `videos` counts,
    also what that run has done already.
    """
    asked = check_request(videos, out, teacher, reader, recipe, deploy_size, mask, holdout, train)
    run, chosen = asked.run, asked.teacher
    if chosen.detector == SAVED_PREDICTIONS:
        raise InputError(f"{teacher or out}: a dry run needs a detector, not saved predictions")
    names = {chosen.detector.model, chosen.reader.model, chosen.reader.first}
    models = {name: chosen.models.get(name) or run.store.read(model_key(name)) for name in names}
    sources = [one.source for one in asked.footage if not one.fault]
    lengths = dict(zip(sources, in_lanes(length_seconds, sources), strict=True))
    disk = next(path for path in (run.path, *run.path.absolute().parents) if path.exists())
    free_bytes = shutil.disk_usage(disk).free
    with tempfile.TemporaryDirectory(prefix="farread-") as folder:
        whole = replace(chosen, models=models)
        trial = run_trial(lengths, whole, asked.recipe, Path(folder), progress)
        return scale_up(trial, lengths, train, free_bytes)
