"""`sample`: held-out frames for people to label, so that the student is scored against truth."""

import itertools
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from farread.atomic import write_whole
from farread.errors import InputError
from farread.formats.claims import check_claim, claiming
from farread.formats.cvat.writing import write_labels
from farread.paths import PathName, PathNames, as_output_folder, as_paths
from farread.run.edits import load_picture
from farread.run.folder import RunFolder
from farread.run.intake import SourceFinder
from farread.run.job import Job, SampledFrame, given_key
from farread.run.plan import labelled_round
from farread.run.store import Store, digest
from farread.run.tasks import IndexTask
from farread.sampling.crops import Crop
from farread.video.frames import Frames
from farread.video.index import Index

MAX_COUNT = 500
MAKER = "farread sample"


def sample(run: PathName, out: PathName, *, count: int = 40, videos: PathNames = ()) -> list[Path]:
    """Write `count` random frames of the test clips, with no labels. Gives the pictures.

    A repeat gives the same frames, and a higher count adds to them. Their clips stay held out.
    """
    if not 0 < count <= MAX_COUNT:
        raise InputError(f"{count}: the count must be from 1 to {MAX_COUNT}")
    folder, target = RunFolder(run), as_output_folder(out)
    folder.read_job()  # locking would make a folder that is not there
    check_claim(target, MAKER)
    with folder.locked():
        job, store = folder.read_job(), folder.store
        clips = [part.stretch for part in labelled_round(job, store, run).split.proof]
        known = {(one.recording, one.frame_index) for one in job.edits.sample}
        if not (tested := [(c.recording, n) for c in clips for n in range(c.start, c.stop)]):
            raise InputError(f"{run}: no footage is held out for a test; add some with --holdout")
        shuffled = (tested[n] for n in np.random.default_rng(0).permutation(len(tested)))
        wanted = [frame for frame in shuffled if frame not in known][: max(count - len(known), 0)]
        new = _stored(job, store, sorted(wanted), SourceFinder(job, {}, as_paths(videos)))
        edits = replace(job.edits, sample=(*job.edits.sample, *new))
        folder.write_job(replace(job, edits=edits))
    pictures = {target / "images" / f"{one.name}.png": one for one in edits.sample}
    with claiming(target, MAKER):
        write_labels(target)
        for path, frame in pictures.items():
            write_whole(path, Crop.of(load_picture(store, frame, job.recipe.labelling.mask)).png)
    if len(pictures) > count:
        logging.getLogger("farread").warning(
            "%s: its sample has %d frames already", run, len(pictures)
        )
    return sorted(pictures)


def _stored(
    job: Job, store: Store, wanted: list[tuple[str, int]], find: SourceFinder
) -> list[SampledFrame]:
    sampled = []
    for recording, group in itertools.groupby(wanted, lambda frame: frame[0]):
        index = store.load(IndexTask(recording).key, Index)
        frames = Frames(find(recording), index, 0, job.recipe.labelling.mask)
        for frame_index, image in frames.read([n for _, n in group]):
            crop = Crop.of(image)
            store.write(given_key(digest(crop.png)), crop.png)
            sampled.append(SampledFrame(recording, frame_index, crop.size, digest(crop.png)))
    return sampled
