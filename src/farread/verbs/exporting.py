"""`export`: a run's labels as files for other tools."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from farread.arrays import Image
from farread.errors import InputError
from farread.formats import XML, check_format, overlay
from farread.formats.boxes import Box
from farread.formats.data_sets import Picture
from farread.formats.writing import Output, write_outputs
from farread.hardware import in_lanes
from farread.labels import FrameLabels
from farread.models.engines.protocol import ON_VIDEO
from farread.models.spotter import Spotter
from farread.paths import PathName, PathNames, as_output_folder, as_paths
from farread.progress import Counted, counting, progress_bar
from farread.run.edits import FIRST_GIVEN_ID, load_labels
from farread.run.folder import RunFolder
from farread.run.intake import SourceFinder
from farread.run.plan import labelled_round
from farread.run.results import labels_of
from farread.run.store import Store
from farread.run.tasks import IndexTask, LabelSet
from farread.sampling.blanking import blank_out
from farread.verbs.detecting import as_boxes, open_spotter
from farread.video.clips import Stretch
from farread.video.frames import Frames
from farread.video.index import Index

FIRST_SPARE_ID = 10 * FIRST_GIVEN_ID
"""What belongs to no track is numbered from here, above all tracks."""


def export(
    run: PathName,
    out: PathName,
    *,
    format: str = "icdar",
    videos: PathNames = (),
    progress: bool = True,
) -> list[Path]:
    """Write the last round's labels of every input, held-out ones too. Gives the label files.

    A format with pictures needs the frames. They are looked for where they were, and in `videos`.
    """
    check_format(format)
    folder, target = RunFolder(run), as_output_folder(out)
    job, store = folder.read_job(), folder.store
    last = labelled_round(job, store, run)
    if not any(clip.track_ids for clip in last.labels.text(with_corrections=True)):
        raise InputError(f"{run}: it has no labels to export")
    spotters = _spotters(folder) if format == "side-by-side" else ()
    find = SourceFinder(job, {}, as_paths(videos))
    for recording in () if format in XML else job.recordings:
        find(recording)  # so that a missing one is named before anything is written
    indexes = {name: store.load(IndexTask(name).key, Index) for name in job.recordings}
    clips, split = last.labels_by_recording, last.split
    held_out = {part.stretch for part in (*split.tuning, *split.proof)}

    def output(name: str, recording: str) -> Output:
        def frames() -> Frames:
            return Frames(find(recording), indexes[recording], 0, job.recipe.labelling.mask)

        one = _Input(name, store, clips[recording], frames, counted)
        return Output(
            name,
            indexes[recording],
            one.boxes,
            lambda: one.pictures(held_out, paints_out=format != "paddleocr"),
            lambda: one.drawings(spotters),
        )

    total = sum(indexes[entry.recording].frame_count for entry in job.inputs)
    with progress_bar("Exporting", total, progress and format not in XML) as advance_to:
        counted = counting(advance_to)
        outputs = [output(name, e.recording) for name, e in zip(job.names, job.inputs, strict=True)]
        return write_outputs(target, format, "export", outputs)


def _spotters(run: RunFolder) -> tuple[Spotter, Spotter]:
    if not run.student.is_dir():
        raise InputError(f"{run.path}: it has no student yet; `farread train` makes one")
    return run.teacher().spotter(ON_VIDEO), open_spotter(run.student, None, ON_VIDEO)


def _compared(spotters: Sequence[Spotter], image: Image) -> Image:
    return overlay.side_by_side(image, *(as_boxes(spot(image)) for spot in spotters))


@dataclass(frozen=True)
class _Input:
    name: str
    store: Store
    clips: Sequence[LabelSet]
    open_frames: Callable[[], Frames]
    counted: Counted

    def boxes(self) -> Iterator[tuple[int, list[Box]]]:
        return ((f.frame_index, self._boxes(f)) for f in labels_of(self.store, self.clips))

    def pictures(self, held_out: set[Stretch], paints_out: bool) -> Iterator[Picture]:
        """The labelled frames that the teacher looked at: only there is all text accounted for."""
        video = self.open_frames()
        for clip in self.clips:
            labelled = self.counted(load_labels(self.store, clip))
            usable = {f.frame_index: f for f in labelled if f.looked_at and f.labels}
            for index, image in video.read(list(usable)):
                frame, is_held_out = usable[index], clip.fuse.stretch in held_out
                if paints_out:
                    image = blank_out(image, frame.ignored, (one.quad for one in frame.labels))
                yield Picture(self.name, index, image, self._boxes(frame), is_held_out)

    def drawings(self, spotters: Sequence[Spotter]) -> Iterator[Image]:
        video, labelled = self.open_frames(), self.boxes()
        following = next(labelled, None)
        frames = self.counted(video.read(range(video.index.frame_count)))
        if spotters:
            yield from in_lanes(partial(_compared, spotters), (image for _, image in frames))
            return
        for index, image in frames:
            if following is not None and following[0] == index:
                yield overlay.draw(image, following[1])
                following = next(labelled, None)
            else:
                yield image

    @cached_property
    def _spare_ids(self) -> Iterator[int]:
        return itertools.count(FIRST_SPARE_ID)

    def _boxes(self, frame: FrameLabels) -> list[Box]:
        spare = self._spare_ids
        return [
            *(
                Box(str(w.track_id or next(spare)), w.quad, w.text, w.confidence)
                for w in frame.labels
            ),
            *(Box(str(next(spare)), quad, None, 0) for quad in frame.ignored),
        ]
