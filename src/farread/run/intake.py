"""Turning what the user names into a job, on top of what the run already has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from farread.errors import InputError
from farread.formats.predictions import holds_predictions, read_predictions
from farread.hardware import in_lanes
from farread.progress import counting, progress_bar
from farread.recipe import Recipe
from farread.run.folder import RunFolder
from farread.run.job import SAVED_PREDICTIONS, Input, Job, Skipped, model_key
from farread.run.store import digest, encode
from farread.run.teacher import Teacher, find_reader_alone, find_teacher
from farread.video.sifting import Named
from farread.video.sources import Source, file_sha256, find_sources, recording_digest


@dataclass(frozen=True)
class Footage:
    inputs: tuple[Input, ...]
    sources: dict[str, Source]
    """By the digest of their content."""
    skipped: tuple[Skipped, ...]


def survey(named: Sequence[Named], progress: bool) -> Footage:
    """Read each recording through, to know it by its content."""
    inputs, sources, good = [], {}, [one for one in named if not one.fault]
    with progress_bar("Checking", len(good), progress) as advance_to:
        hashed = in_lanes(_identified, (one.source for one in good))
        for one, (recording, source) in zip(good, counting(advance_to)(hashed), strict=True):
            sources[recording] = source
            inputs.append(
                Input(str(one.source.path), one.source.is_folder, recording, one.held_out)
            )
    skipped = tuple(Skipped(str(one.source.path), one.fault) for one in named if one.fault)
    return Footage(tuple(inputs), sources, skipped)


def _identified(source: Source) -> tuple[str, Source]:
    marked = source.marked()
    return marked.digest(), marked


def choose_teacher(run: RunFolder, teacher: str | None, reader: str | None) -> Teacher:
    """What is not named stays as the run has it."""
    if teacher is not None and holds_predictions(Path(teacher)):
        if reader is None and run.exists:
            return Teacher(SAVED_PREDICTIONS, run.read_job().reader)
        return find_reader_alone(reader)
    if teacher is not None or not run.exists:
        return find_teacher(teacher, reader)
    job = run.read_job()
    if reader is None:
        return Teacher(job.detector, job.reader)
    return replace(find_reader_alone(reader), detector=job.detector)


def update_job(
    run: RunFolder, footage: Footage, teacher: Teacher, recipe: Recipe, predictions: Path | None
) -> Job:
    """Add footage to the run's job, or start one. The run keeps a copy of its teacher."""
    old = run.read_job() if run.exists else Job((), recipe, teacher.detector, teacher.reader)
    # Earlier entries give way to the same path with new content, or the same content moved.
    kept = [e for e in old.inputs if e.recording not in footage.sources or not _has_gone(e.path)]
    # A pulled job has names in place of paths. They stay, so that its exports keep theirs.
    names = {e.recording: e.path for e in old.inputs if not Path(e.path).is_absolute()}
    named = (replace(e, path=names.get(e.recording, e.path)) for e in footage.inputs)
    inputs = {entry.path: entry for entry in (*kept, *named)}
    earlier = (one for one in old.skipped if one.path not in inputs and not _has_gone(one.path))
    skipped = {one.path: one for one in (*earlier, *footage.skipped)}
    job = Job(
        tuple(inputs.values()),
        recipe,
        teacher.detector,
        teacher.reader,
        tuple(sorted({*old.trained_on, *teacher.trained_on})),
        skipped=tuple(skipped.values()),
        edits=old.edits,
        carrier_weights=old.carrier_weights,
    )
    job = with_recipe(job, recipe)
    job.check_holdout()
    if not job.has_detector:
        new = _store_predictions(run, job, footage, predictions) if predictions else {}
        job = replace(job, predictions=old.predictions | new)
        if lacking := [e.path for e in job.inputs if e.recording not in job.predictions]:
            raise InputError(f"{lacking[0]}: name it again, with its predictions as --teacher")
    teacher.store_in(run.store)
    run.write_job(job)
    return job


def with_recipe(job: Job, recipe: Recipe) -> Job:
    """If the carrier model's folder has gone, what was done with it stays good."""
    folder, weights = Path(recipe.tracking.carrier_model), job.carrier_weights
    if not recipe.tracking.uses_carriers:
        weights = ""
    elif folder.is_dir():
        files = sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")])
        weights = recording_digest(map(file_sha256, files))
    return replace(job, recipe=recipe, carrier_weights=weights)


def _store_predictions(run: RunFolder, job: Job, footage: Footage, path: Path) -> dict[str, str]:
    entries = zip(job.names, job.inputs, strict=True)
    named = {name: e.recording for name, e in entries if e.recording in footage.sources}
    pictures = {name: footage.sources[recording].pictures for name, recording in named.items()}
    stored = {}
    for name, found in read_predictions(path, pictures):
        stored[named[name]] = digest(content := encode(list(found.items())))
        run.store.write(model_key(stored[named[name]]), content)
    return stored


def _has_gone(path: str) -> bool:
    return Path(path).is_absolute() and not Path(path).exists()


class NoFramesError(InputError):
    pass


class SourceFinder:
    """Finds a job's recordings by their content, in `places` or where they were last seen."""

    def __init__(self, job: Job, known: dict[str, Source], places: Sequence[Path] = ()) -> None:
        found = find_sources(places) if places else []
        self._job, self._known = job, known | dict(in_lanes(_identified, found))

    def __call__(self, recording: str) -> Source:
        if recording not in self._known:
            paths = [Path(entry.path) for entry in self._job.inputs if entry.recording == recording]
            sources = (source for path in paths if path.exists() for source in find_sources([path]))
            source = dict(map(_identified, sources)).get(recording)
            if source is None:
                raise NoFramesError(
                    f"{paths[0]}: this run needs its frames, but it has moved or changed; "
                    "name its new place with --videos, or to `farread learn`"
                )
            self._known[recording] = source
        return self._known[recording]
