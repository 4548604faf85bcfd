"""`export`: a run's labels as files for other tools."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from farread.arrays import Image
from farread.errors import InputError
from farread.formats import check_format
from farread.formats.coco import DATA_SETS, write_data_set
from farread.formats.icdar import Box, write_icdar
from farread.labels import FrameLabels
from farread.paths import PathName, PathNames, as_output_folder, as_paths
from farread.run.folder import RunFolder
from farread.run.intake import SourceFinder
from farread.run.plan import last_round, next_tasks
from farread.run.results import labels_of
from farread.run.rounds import RecordingPlan
from farread.run.store import Store
from farread.run.tasks import IndexTask
from farread.sampling.blanking import blank_out
from farread.tracking.joining import JoinedClip
from farread.video.frames import Frames
from farread.video.index import Index
from farread.video.sources import Source


def export(
    run: PathName, out: PathName, *, format: str = "icdar", videos: PathNames = ()
) -> list[Path]:
    """Write the last round's labels of every input, held-out ones too. Gives the label files.

    A format with pictures needs the frames. They are looked for where they were, and in `videos`.
    """
    check_format(format)
    folder, target = RunFolder(run), as_output_folder(out)
    job, store = folder.read_job(), folder.store
    if next_tasks(job, store, "labels"):
        raise InputError(f"{run}: labelling has not finished; repeat the command that began it")
    plans = last_round(job, store).recordings
    named = [(name, entry.recording) for name, entry in zip(job.names, job.inputs, strict=True)]
    if format in DATA_SETS:
        find = SourceFinder(job, {}, as_paths(videos))
        sources = {recording: find(recording) for recording in plans}
        pictures = (
            (name, *picture)
            for name, recording in named
            for picture in _pictures(store, recording, sources[recording], plans[recording])
        )
        return [write_data_set(target, pictures, format, "farread export")]
    for name, recording in named:
        frames = _frames(store, plans[recording])
        write_icdar(target / f"{name}.xml", ((frame.frame_index, boxes) for frame, boxes in frames))
    return [target / f"{name}.xml" for name, _ in named]


def _frames(store: Store, plan: RecordingPlan) -> Iterator[tuple[FrameLabels, list[Box]]]:
    """A label takes its track's ID. Anything else gets one of its own, above all of those."""
    clips = store.load(plan.join.key, list[JoinedClip])
    spare_ids = itertools.count(1 + max((i for clip in clips for i in clip.track_ids), default=0))
    for frame in labels_of(store, plan):
        boxes = [
            Box(str(one.track_id or next(spare_ids)), one.quad, one.text, one.confidence)
            for one in frame.labels
        ]
        boxes += [Box(str(next(spare_ids)), quad, None, 0) for quad in frame.ignored]
        yield frame, boxes


def _pictures(
    store: Store, recording: str, source: Source, plan: RecordingPlan
) -> Iterator[tuple[int, Image, list[Box]]]:
    """The frames with labels that the teacher looked at: only there is all text accounted for."""
    video = Frames(source, store.load(IndexTask(recording).key, Index), cache_bytes=0)
    usable = ((f, boxes) for f, boxes in _frames(store, plan) if f.looked_at and f.labels)
    while some := list(itertools.islice(usable, 256)):
        images = video.forward([frame.frame_index for frame, _ in some])
        for (index, image), (frame, boxes) in zip(images, some, strict=True):
            yield index, blank_out(image, frame.ignored, (one.quad for one in frame.labels)), boxes
