"""`correct`: people's labels come into a run, and wrong tracks leave it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from farread.errors import InputError
from farread.formats.boxes import Boxes, Labelled, least_rectangle
from farread.formats.names import Names
from farread.formats.reading import read_labels
from farread.geometry.quads import height_px, is_convex, stack, touches
from farread.labels import FrameLabels, Label
from farread.paths import PathName, PathNames, as_paths
from farread.run.edits import FIRST_GIVEN_ID, load_given, store_given, track_at
from farread.run.folder import RunFolder
from farread.run.job import Edits, Job, Spot
from farread.run.plan import labelled_round
from farread.run.results import labels_of
from farread.run.rounds import Round
from farread.run.store import Store
from farread.run.tasks import IndexTask
from farread.tracking.seeds import MIN_SEED_PX
from farread.video.index import Index


@dataclass(frozen=True)
class Corrections:
    """All that the run now holds."""

    run: Path
    videos: tuple[str, ...]
    frames: int
    labels: int
    dropped_tracks: int
    sample_frames: int
    sample_labels: int


def correct(
    run: PathName, labels: PathNames = (), *, drop: Iterable[str] | str = (), undo: bool = False
) -> Corrections:
    """Take in people's `labels`: of the run's videos, or of the frames that `sample` wrote.

    They replace the run's own in the frames that they cover. `drop` has the codes that the report
    gives its tracks. `undo` first forgets all earlier corrections and drops, but not the sample.
    """
    folder, paths = RunFolder(run), as_paths(labels)
    codes = [drop] if isinstance(drop, str) else list(drop)
    if not (paths or codes or undo):
        raise InputError("name files of labels, tracks to --drop, or --undo")
    last = labelled_round(folder.read_job(), folder.store, run)
    with folder.locked():
        job, store = folder.read_job(), folder.store
        edits = Edits(sample=job.edits.sample) if undo else job.edits
        spots = {*edits.dropped, *(_spot(folder, last, code) for code in codes)}
        job = replace(job, edits=replace(edits, dropped=tuple(sorted(spots))))
        for path in paths:
            job = replace(job, edits=_with_labels(job, store, path))
        folder.write_job(job)
    frames = [f for digest in job.edits.corrected.values() for f in load_given(store, digest)]
    sample = [f for one in job.edits.sample if one.labels for f in load_given(store, one.labels)]
    label_count, sample_count = (sum(len(f.labels) for f in part) for part in (frames, sample))
    named = zip(job.names, job.inputs, strict=True)
    videos = tuple(name for name, entry in named if entry.recording in job.edits.corrected)
    return Corrections(
        folder.path, videos, len(frames), label_count, len(spots), len(sample), sample_count
    )


def _spot(run: RunFolder, last: Round, code: str) -> Spot:
    """After one drop, a later round's labels are out of date, but its report still vouches."""
    spot = Spot.from_code(code, run.read_job().recordings)
    clips = (
        one for s, one in last.labels.sets.items() if s.holds(spot.recording, spot.frame_index)
    )
    is_reported = run.report.is_file() and f" {spot.code}<".encode() in run.report.read_bytes()
    if not (is_reported or track_at(labels_of(run.store, clips), spot)):
        raise InputError(f"{code}: no track is there; copy the code from {run.report}")
    return spot


def _with_labels(job: Job, store: Store, path: Path) -> Edits:
    recordings = {name: entry.recording for name, entry in zip(job.names, job.inputs, strict=True)}
    corrected, sample = dict(job.edits.corrected), {one.name: one for one in job.edits.sample}
    earlier = (f for digest in corrected.values() for f in load_given(store, digest))
    last_id = max((one.track_id for f in earlier for one in f.labels), default=FIRST_GIVEN_ID)
    check = partial(_checked, path, itertools.count(last_id + 1))
    for name, labelled in _named(path, Names([*recordings, *sample])):
        if name in sample:
            (frame,) = check({0: labelled.boxes.get(0, ())}, labelled.size, sample[name].size, 1)
            frames = [replace(frame, frame_index=sample[name].frame_index)]
            sample[name] = replace(sample[name], labels=store_given(store, frames))
        else:
            index = store.load(IndexTask(recording := recordings[name]).key, Index)
            old = load_given(store, corrected[recording]) if recording in corrected else []
            new = check(labelled.boxes, labelled.size, index.size, index.frame_count)
            merged = {frame.frame_index: frame for frame in (*old, *new)}
            corrected[recording] = store_given(store, [merged[n] for n in sorted(merged)])
    return replace(job.edits, corrected=corrected, sample=tuple(sample.values()))


def _named(path: Path, names: Names) -> Iterator[tuple[str, Labelled]]:
    files = list(read_labels(path))
    if not any(boxes for one in files for boxes in one.boxes.values()):
        raise InputError(f"{path}: it has no boxes; were they saved before the export?")
    for one in files:
        tries = filter(None, (one.title, one.name, "" if files[1:] else path.stem))
        if not (name := next(filter(None, map(names.find, tries)), None)):
            raise InputError(
                f"{path}: {Path(one.name).name} is none of the run's videos or sampled frames; "
                "export a sample as 'CVAT for images', and a video as 'CVAT for video' in NAME.xml"
            )
        yield name, one


def _checked(
    path: Path,
    ids: Iterator[int],
    frames: Boxes,
    their_size: tuple[int, int] | None,
    size: tuple[int, int],
    frame_count: int,
) -> Iterator[FrameLabels]:
    """A box that is too thin to teach becomes an ignore region."""
    if their_size not in (None, size):
        theirs, ours = ("×".join(map(str, one or ())) for one in (their_size, size))
        raise InputError(f"{path}: its frames are {theirs}, but the run's are displayed at {ours}")
    track_ids = defaultdict[str, int](ids.__next__)
    for index, boxes in frames.items():
        if index >= frame_count and boxes:
            raise InputError(f"{path}: it has more frames than the video's {frame_count}")
        labels, ignored = [], []
        for box in boxes:
            quad = np.clip(box.quad, -max(size), 2 * max(size))
            if box.text is not None and (quad != box.quad).any():
                raise InputError(f"{path}: box {box.object_id} lies far outside the picture")
            quad = quad if is_convex(quad) else least_rectangle(quad)
            is_usable = touches(quad, *size) and height_px(quad) >= MIN_SEED_PX
            if box.text is not None and is_usable:
                labels.append(Label(quad, track_ids[box.object_id], box.text.strip(), "given", 1))
            else:
                ignored.append(quad)
        if index < frame_count:
            yield FrameLabels(index, tuple(labels), stack(ignored), looked_at=True)
