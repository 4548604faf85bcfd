"""`load` and `detect`: using a teacher or a student."""

import itertools
import logging
from collections.abc import Iterator
from pathlib import Path

from farread.arrays import Image
from farread.formats import check_format
from farread.formats.coco import DATA_SETS, write_data_set
from farread.formats.icdar import Box, write_icdar
from farread.models.pair import ModelPair, find_files
from farread.models.settings import STOCK
from farread.models.spotter import Spotter, check_options
from farread.paths import PathName, PathNames, as_name, as_output_folder, as_paths
from farread.progress import progress_bar
from farread.run.student import card_of
from farread.video.decode import DamageError, check_decodes, decode, estimate_frame_count
from farread.video.sources import Source, find_sources, output_names

logger = logging.getLogger("farread")


def load(model: PathName | None = None, *, reader: PathName | None = None) -> Spotter:
    """A function from a BGR picture to the text in it. `model` is a student or any teacher."""
    files = find_files(as_name(model, "FARREAD_TEACHER"), as_name(reader, "FARREAD_READER"))
    pair, folder = ModelPair(*(file.content for file in files)), files[0].path.parent
    if (card := card_of(files[0])) is None:
        return pair.spotter()
    if card.verdict.outcome != "better":
        logger.warning("%s is %s: %s", folder, card.verdict.outcome, card.verdict.reason)
    return pair.spotter(card.settings)


def detect(
    inputs: PathNames,
    out: PathName,
    *,
    model: PathName | None = None,
    reader: PathName | None = None,
    format: str = "icdar",
    scale: float = 1,
    min_score: float = STOCK.min_score,
    progress: bool = True,
) -> list[Path]:
    """Find and read the text in every frame of each input. Gives the files that were written."""
    check_format(format)
    check_options(scale, min_score)
    folder, sources = as_output_folder(out), find_sources(as_paths(inputs))
    for source in sources:
        check_decodes(source)
    spotter = load(model, reader=reader)
    names = output_names([(source.path, source.is_folder) for source in sources])
    counts = [estimate_frame_count(source) for source in sources]

    def frames(source: Source) -> Iterator[tuple[int, Image, list[Box]]]:
        object_ids, count = itertools.count(1), 0
        try:
            for count, frame in enumerate(decode(source), 1):
                found = spotter(image := frame.pixels(), scale=scale, min_score=min_score)
                boxes = [Box(str(next(object_ids)), d.quad, d.text, d.score) for d in found]
                yield count - 1, image, boxes
                advance_to(next(done))
        except DamageError as error:
            logger.warning("%s; only its first %d frames were read", error, count)

    named, done = list(zip(names, sources, strict=True)), itertools.count(1)
    with progress_bar("Detecting", sum(counts), progress) as advance_to:
        if format in DATA_SETS:
            pictures = ((name, *frame) for name, source in named for frame in frames(source))
            return [write_data_set(folder, pictures, format, "farread detect")]
        for name, source in named:
            write_icdar(folder / f"{name}.xml", ((i, boxes) for i, _, boxes in frames(source)))
    return [folder / f"{name}.xml" for name in names]
