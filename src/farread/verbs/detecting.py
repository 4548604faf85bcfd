"""`load` and `detect`: using a teacher or a student."""

import itertools
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from farread.formats import check_format
from farread.formats.icdar import Box, write_icdar
from farread.models.pair import find_pair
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
    pair = find_pair(as_name(model, "FARREAD_TEACHER"), as_name(reader, "FARREAD_READER"))
    if (card := card_of(pair)) is None:
        return pair.spotter()
    if card.verdict.outcome != "better":
        logger.warning("%s is %s: %s", pair.folder, card.verdict.outcome, card.verdict.reason)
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
    paths = [folder / f"{name}.xml" for name in names]
    counts = [estimate_frame_count(source) for source in sources]

    def frames(source: Source, on_frame: Callable[[], None]) -> Iterator[tuple[int, list[Box]]]:
        object_ids, count = itertools.count(1), 0
        try:
            for count, frame in enumerate(decode(source), 1):
                found = spotter(frame.pixels(), scale=scale, min_score=min_score)
                yield (
                    count - 1,
                    [Box(str(next(object_ids)), d.quad, d.text, d.score) for d in found],
                )
                on_frame()
        except DamageError as error:
            logger.warning("%s; only its first %d frames were read", error, count)

    with progress_bar("Detecting", sum(counts), progress) as advance_to:
        done = itertools.count(1)
        for source, path in zip(sources, paths, strict=True):
            write_icdar(path, frames(source, lambda: advance_to(next(done))))
    return paths
