"""`export`: a run's labels as files for other tools."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from farread.errors import InputError
from farread.formats import check_format
from farread.formats.icdar import Box, write_icdar
from farread.paths import PathName, as_output_folder
from farread.run.folder import RunFolder
from farread.run.plan import RecordingPlan, next_tasks, plan_recording
from farread.run.results import labels_of
from farread.run.store import Store
from farread.tracking.joining import JoinedClip


def export(run: PathName, out: PathName, *, format: str = "icdar") -> list[Path]:
    """Write the labels of every input, held-out ones too. Gives the files that were written."""
    check_format(format)
    folder, target = RunFolder(run), as_output_folder(out)
    job, store = folder.read_job(), folder.store
    if next_tasks(job, store, "labels"):
        raise InputError(f"{run}: labelling has not finished; repeat the command that began it")
    paths = [target / f"{name}.xml" for name in job.names]
    for entry, path in zip(job.inputs, paths, strict=True):
        write_icdar(path, _frames(store, plan_recording(job, store, entry.recording)))
    return paths


def _frames(store: Store, plan: RecordingPlan) -> Iterator[tuple[int, list[Box]]]:
    """A label takes its track's ID. Anything else gets one of its own, above all of those."""
    clips = store.load(plan.join.key, list[JoinedClip])
    spare_ids = itertools.count(1 + max((i for clip in clips for i in clip.track_ids), default=0))
    for frame in labels_of(store, plan):
        boxes = [
            Box(str(one.track_id or next(spare_ids)), one.quad, one.text, one.confidence)
            for one in frame.labels
        ]
        boxes += [Box(str(next(spare_ids)), quad, None, 0) for quad in frame.ignored]
        yield frame.frame_index, boxes
