"""Labelling excerpts from all over the footage, with the real stages, and timing that."""

import bisect
import itertools
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from farread.errors import InputError
from farread.recipe import Recipe
from farread.run.crew.leader import crew_size
from farread.run.folder import RunFolder
from farread.run.intake import SourceFinder, survey, update_job
from farread.run.job import Job
from farread.run.local import run_locally
from farread.run.teacher import Teacher
from farread.video.excerpts import write_excerpt
from farread.video.index import MIN_PARKED_SECONDS
from farread.video.sifting import Named
from farread.video.sources import Source

EXCERPT_SECONDS = MIN_PARKED_SECONDS + 3
"""Long enough for a parked camera to be told."""

TRIAL_SECONDS = 90
"""After a first excerpt for each process, as many more are labelled as fit in about this time."""

MAX_TURNS = 8
"""The most excerpts for each process."""

GOLDEN_SHARE = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Trial:
    run: RunFolder
    job: Job
    labelling_seconds: float
    cropping_seconds: float


def run_trial(
    lengths: Mapping[Source, float], teacher: Teacher, recipe: Recipe, folder: Path, progress: bool
) -> Trial:
    """`lengths` are in seconds. `folder` gets the excerpts and their run."""
    run, size = RunFolder(folder / "run"), crew_size()
    excerpts = (
        Named(excerpt, held_out=False, fault="")
        for number, (source, start) in enumerate(_spread(lengths))
        if (excerpt := write_excerpt(source, start, EXCERPT_SECONDS, folder / str(number)))
    )

    def label(count: int) -> tuple[Job, float]:
        footage = survey(list(itertools.islice(excerpts, count)), progress=False)
        if not (footage.inputs or run.exists):
            raise InputError(f"{next(iter(lengths)).path}: no excerpt can be cut for a dry run")
        job, start = update_job(run, footage, teacher, recipe, None), time.perf_counter()
        run_locally(job, run.store, "labels", SourceFinder(job, footage.sources), progress)
        return job, time.perf_counter() - start

    _, first_seconds = label(size)
    job, seconds = label(size * min(max(int(TRIAL_SECONDS / first_seconds) - 1, 1), MAX_TURNS - 1))
    start = time.perf_counter()
    run_locally(job, run.store, "crops", SourceFinder(job, {}), progress)
    return Trial(run, job, first_seconds + seconds, time.perf_counter() - start)


def _spread(lengths: Mapping[Source, float]) -> Iterator[tuple[Source, float]]:
    """Each place for an excerpt once, in an order whose every beginning covers the footage."""
    sources = list(lengths)
    counts = [max(int(lengths[source] / EXCERPT_SECONDS), 1) for source in sources]
    starts = [0, *itertools.accumulate(counts)]
    taken, total = set[int](), starts[-1]
    for turn in itertools.takewhile(lambda _: len(taken) < total, itertools.count(1)):
        if (place := int(turn * GOLDEN_SHARE % 1 * total)) not in taken:
            taken.add(place)
            number = bisect.bisect_right(starts, place) - 1
            yield sources[number], (place - starts[number]) * EXCERPT_SECONDS
