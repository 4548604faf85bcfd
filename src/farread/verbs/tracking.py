"""`track`: one box in, the whole track out."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from farread.errors import InputError
from farread.evaluation.tracking import true_seeds
from farread.formats.boxes import Box, Boxes
from farread.formats.icdar import write_icdar
from farread.formats.reading import read_one
from farread.paths import PathName
from farread.progress import progress_bar
from farread.recipe import POINT_TRACKERS, Recipe, Tracking, find_recipe
from farread.tracking.protocols import Seed, Trail
from farread.tracking.seeds import check_seed
from farread.tracking.trackers import Trackers
from farread.video.clips import shots
from farread.video.decode import check_decodes
from farread.video.frames import Frames
from farread.video.index import build_index
from farread.video.sources import find_sources


def track(
    video: PathName,
    seeds: PathName,
    out: PathName,
    *,
    tracker: str = "default",
    recipe: Recipe | PathName = "default",
    from_last: bool = False,
    progress: bool = True,
) -> list[Path]:
    """Follow each object in the file of labels `seeds`, and write its track under the same ID.

    `default` tracks as `recipe` does. The others are one tracker alone. A track runs until its
    text is lost or the shot ends. Where the text is hidden on the way, it is an ignore region.
    With `from_last`, `seeds` is truth, and only each word's last clear box is a seed.
    """
    trackers = Trackers(_settings(tracker, find_recipe(recipe).tracking))
    source, *others = find_sources([Path(video)])
    if others:
        raise InputError(f"{video}: the folder holds several recordings; name one")
    if Path(out).is_dir() or Path(out).resolve() in (Path(seeds).resolve(), source.path.resolve()):
        raise InputError(f"{out}: the output must be a file, and not one of the inputs")
    check_decodes(source)
    given = read_one(
        Path(seeds), (source.path if source.is_folder else source.path.with_suffix("")).as_posix()
    )
    if from_last:
        lasts = {(word, seed.frame_index) for word, seed in true_seeds(given).items()}
        given = {n: [box for box in given[n] if (box.object_id, n) in lasts] for n in given}
    trackers.check()
    frames = Frames(source, build_index(source))
    if frames.index.damage:
        logging.getLogger("farread").warning("%s: %s", video, frames.index.damage)
    objects = _checked_seeds(given, frames, seeds)

    tracks: list[tuple[Box, Trail]] = []
    with progress_bar("Tracking", len(objects), progress) as advance_to:
        for shot in shots(frames.index):
            here = [(box, seed) for box, seed in objects if seed.frame_index in shot]
            starts = [seed for _, seed in here]
            if tracker == "carrier":
                trails = [Trail.around(seed, [], []) for seed in starts]
            else:
                trails = trackers.follow(frames, shot, starts)
            for (box, _), trail in zip(here, trackers.carry(frames, shot, trails), strict=True):
                tracks.append((box, trail))
                advance_to(len(tracks))
    boxes = boxes_of(tracks)
    write_icdar(
        Path(out), ((index, boxes.get(index, [])) for index in range(frames.index.frame_count))
    )
    return [Path(out)]


def boxes_of(tracks: Sequence[tuple[Box, Trail]]) -> Boxes:
    """An object with several seeds gets, in each frame, the box of the trail that is surest."""
    best: defaultdict[int, dict[str, Box]] = defaultdict(dict)
    for seed, trail in tracks:
        for index in trail.seen_span:
            confidence = trail.confidence_at(index)
            box = Box(
                seed.object_id, trail.quad_at(index), seed.text if confidence else None, confidence
            )
            if confidence > best[index].setdefault(seed.object_id, box).score:
                best[index][seed.object_id] = box
    return {index: list(boxes.values()) for index, boxes in best.items()}


def _settings(tracker: str, recipe: Tracking) -> Tracking:
    choices = {
        "default": recipe,
        **{"points" if n == "template" else n: Tracking(points=n) for n in POINT_TRACKERS},
        "carrier": replace(recipe, method="paper", points="template"),
    }
    if tracker not in choices:
        raise InputError(f"{tracker}: no such tracker; the trackers are {', '.join(choices)}")
    return choices[tracker]


def _checked_seeds(given: Boxes, frames: Frames, path: PathName) -> list[tuple[Box, Seed]]:
    objects, count = [], frames.index.frame_count
    if late := [index for index, boxes in given.items() if boxes and index >= count]:
        raise InputError(f"{path}: a seed is in frame {max(late) + 1}, but the video has {count}")
    for index, image in frames.read(sorted(index for index in given if given[index])):
        for box in (box for box in given[index] if box.text is not None):
            check_seed(box.quad, image, f"{path}: object {box.object_id} in frame {index + 1}")
            objects.append((box, Seed(index, box.quad)))
    if not objects:
        raise InputError(f"{path}: the file holds no objects to track, other than ignore regions")
    return objects
