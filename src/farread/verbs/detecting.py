"""`load` and `detect`: using a teacher or a student."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from farread.arrays import Image
from farread.errors import InputError
from farread.formats import check_format, overlay
from farread.formats.boxes import Box
from farread.formats.data_sets import Picture
from farread.formats.writing import Output, write_outputs
from farread.hardware import in_lanes
from farread.models.engines.protocol import IN_BULK, ON_VIDEO, SINGLY, Pace
from farread.models.pair import ModelPair, find_files
from farread.models.protocols import Detection
from farread.models.settings import STOCK
from farread.models.spotter import Spotter, check_options
from farread.paths import PathName, PathNames, as_name, as_output_folder, as_paths
from farread.progress import counting, progress_bar
from farread.run.folder import RunFolder
from farread.run.student import card_of
from farread.video.frames import Frames
from farread.video.index import build_index
from farread.video.masks import find_mask
from farread.video.sifting import sift
from farread.video.sources import Source, find_sources, output_names

logger = logging.getLogger("farread")


def load(model: PathName | None = None, *, reader: PathName | None = None) -> Spotter:
    """A function from a BGR picture to the text in it. `model` is a student or any teacher."""
    return open_spotter(model, reader, SINGLY)


def open_spotter(model: PathName | None, reader: PathName | None, pace: Pace) -> Spotter:
    files = find_files(as_name(model, "FARREAD_TEACHER"), as_name(reader, "FARREAD_READER"))
    pair, folder = ModelPair(*(file.content for file in files)), files[0].path.parent
    if (card := card_of(files[0])) and card.verdict.outcome != "better":
        logger.warning("%s is %s: %s", folder, card.verdict.outcome, card.verdict.reason)
    return pair.spotter(pace)


def detect(
    inputs: PathNames,
    out: PathName,
    *,
    model: PathName | None = None,
    reader: PathName | None = None,
    teacher: PathName | None = None,
    format: str = "icdar",
    scale: float = 1,
    min_score: float = STOCK.min_score,
    mask: PathNames = (),
    progress: bool = True,
) -> list[Path]:
    """Find and read the text in every frame of each input. Gives the files that were written.

    The format `side-by-side` shows `teacher` too, which is that of the model's run if left out.
    """
    check_format(format)
    check_options(scale, min_score)
    if teacher is not None and format != "side-by-side":
        raise InputError("--teacher is only for --format side-by-side; --model is what detects")
    folder, sources, parts = as_output_folder(out), find_sources(as_paths(inputs)), find_mask(mask)
    names = dict(zip(sources, output_names([(s.path, s.is_folder) for s in sources]), strict=True))
    usable = _usable(sources, parts)
    pace = IN_BULK if any(source.pictures for source in usable) else ON_VIDEO
    spotters = [open_spotter(model, reader, pace)]
    if format == "side-by-side":
        rival = open_spotter(teacher, reader, pace) if teacher else _teacher_of(model).spotter(pace)
        spotters.insert(0, rival)
    spots = [partial(spotter, scale=scale, min_score=min_score) for spotter in spotters]
    with progress_bar("Indexing", len(usable), progress) as advance_to:
        indexes = {source: build_index(source) for source in counting(advance_to)(usable)}
    for source in (source for source in usable if indexes[source].damage):
        logger.warning("%s: %s", source.path, indexes[source].damage)

    def frames_of(source: Source) -> Iterator[tuple[int, Image]]:
        return Frames(source, indexes[source], 0, parts).read(range(indexes[source].frame_count))

    # One stream through all inputs, so that the lanes are full where each is a single picture.
    frames = itertools.chain.from_iterable(map(frames_of, indexes))
    found = in_lanes(lambda frame: (*frame, [spot(frame[1]) for spot in spots]), frames)

    def seen(source: Source) -> Iterator[tuple[Picture, list[list[Detection]]]]:
        """Each with what the teacher found there, if it looks too."""
        ids = itertools.count(1)
        for index, image, by_model in counted(itertools.islice(found, indexes[source].frame_count)):
            yield Picture(names[source], index, image, as_boxes(by_model.pop(), ids)), by_model

    def output(source: Source) -> Output:
        return Output(
            names[source],
            indexes[source],
            lambda: ((one.frame_index, one.boxes) for one, _ in seen(source)),
            lambda: (one for one, _ in seen(source)),
            lambda: (_drawn(one, *teachers) for one, teachers in seen(source)),
        )

    total = sum(index.frame_count for index in indexes.values())
    with progress_bar("Detecting", total, progress) as advance_to:
        counted = counting(advance_to)
        return write_outputs(folder, format, "detect", list(map(output, indexes)))


def as_boxes(found: Sequence[Detection], ids: Iterator[int] | None = None) -> list[Box]:
    numbered = zip(found, ids or itertools.count(1), strict=False)
    return [Box(str(number), one.quad, one.text, one.score) for one, number in numbered]


def _usable(sources: Sequence[Source], mask: Sequence[str]) -> list[Source]:
    if faults := sift(sources, mask):
        logger.warning("%d of the %d inputs were skipped", len(faults), len(sources))
    return [source for source in sources if source not in faults]


def _teacher_of(model: PathName | None) -> ModelPair:
    if model is None or not (run := RunFolder(Path(model).absolute().parent)).exists:
        raise InputError("side-by-side needs --model RUN/student, or a --teacher to compare with")
    return run.teacher()


def _drawn(picture: Picture, teachers: list[Detection] | None = None) -> Image:
    if teachers is None:
        return overlay.draw(picture.image, picture.boxes)
    return overlay.side_by_side(picture.image, as_boxes(teachers), picture.boxes)
