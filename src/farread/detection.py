"""The teacher looks through a clip."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2

from farread.arrays import Image
from farread.geometry.kernels import padded, tightened
from farread.geometry.quads import height_px, overlaps, stack, touches
from farread.hardware import in_lanes
from farread.models.protocols import Detection, Predictions, Reader
from farread.models.spotter import Spotter, read_boxes
from farread.recipe import Labelling
from farread.scouting import scout_frames, shows_moving_text
from farread.video.clips import Clip
from farread.video.frames import Frames

FAINT_SCORE = 0.3
"""Far below what users keep: even a faint detection is a reason not to teach a spot as blank."""

MIN_READ_PX = 12
"""The least height of a detection, padding included, that is given to the reader."""

SECOND_LOOK_SCALE = 0.7
"""Smaller is cheaper, and finds fewer of the words that the first look missed."""


@dataclass(frozen=True)
class Look:
    """What the teacher found in one frame, without its padding. Low detections are not read."""

    frame_index: int
    size: tuple[int, int]
    detections: tuple[Detection, ...]
    is_quiet: bool = False
    """Whether it is one of the few looks at a clip with no text that moves. It seeds no track."""


def detect_clip(
    frames: Frames,
    clip: Clip,
    teacher: Spotter,
    settings: Labelling,
    on_progress: Callable[[float], None],
    earlier: Sequence[Look] = (),
) -> list[Look]:
    """After the looks of an `earlier` round, it adds only what those did not read."""

    def add(look: Look, image: Image, boxes: Sequence[Detection]) -> Look:
        found = _with_new(teacher.reader, image, settings, look.detections, boxes)
        return replace(look, detections=found)

    def so_far(frame_index: int, image: Image) -> Look:
        return known.get(frame_index, Look(frame_index, (image.shape[1], len(image)), ()))

    def look_at(frame: tuple[int, Image]) -> Look:
        return add(so_far(*frame), frame[1], teacher.detector.detect(frame[1], FAINT_SCORE))

    def look_closely(frame: tuple[int, Image]) -> Look:
        """The second look costs half as much and finds more, so every other frame gets no first."""
        frame_index, image = frame
        if earlier or not settings.second_look:
            return scouts.get(frame_index) or look_at(frame)
        is_odd = grid.index(frame_index) % 2
        first = scouts.get(frame_index) or (so_far(*frame) if is_odd else look_at(frame))
        return add(first, image, _look_again(teacher, image))

    known, looks = {look.frame_index: look for look in earlier}, []
    grid = clip.frames[:: _stride(frames, settings)]
    scouted = [] if earlier else scout_frames(frames.index, grid, settings.scout_seconds)
    scouts = {look.frame_index: look for look in in_lanes(look_at, frames.read(scouted))}
    if scouts and not shows_moving_text([look.detections for look in scouts.values()]):
        return [replace(look, is_quiet=True) for look in scouts.values()]
    for look in in_lanes(look_closely, frames.read(list(known) or grid)):
        looks.append(look)
        on_progress((look.frame_index - clip.start) / len(clip.frames))
    return looks


def read_predictions(
    frames: Frames, clip: Clip, predictions: Predictions, reader: Reader, settings: Labelling
) -> list[Look]:
    """Saved predictions stand in for the detector, in some of the frames that have them."""
    stride, looks = _stride(frames, settings), []
    spaced = {index // stride: index for index in clip.frames if index in predictions}
    for frame_index, image in frames.read(list(spaced.values()) or [clip.start]):
        saved = (one for one in predictions.get(frame_index, ()) if one.score >= FAINT_SCORE)
        size = (image.shape[1], len(image))
        boxes = [replace(one, quad=padded(one.quad)) for one in saved if touches(one.quad, *size)]
        looks.append(Look(frame_index, size, _with_new(reader, image, settings, (), boxes)))
    return looks


def _stride(frames: Frames, settings: Labelling) -> int:
    return frames.index.frames_in(1 / settings.detections_per_second)


def _look_again(teacher: Spotter, image: Image) -> list[Detection]:
    """Smaller, evenly lit and sharpened, text that is dim or blurred can show after all."""
    scale = SECOND_LOOK_SCALE
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    planes = cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb)
    planes[..., 0] = cv2.createCLAHE(4, (16, 9)).apply(planes[..., 0])
    even = cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)
    sharp = cv2.addWeighted(even, 2, cv2.GaussianBlur(even, (0, 0), 1.5), -1, 0)
    found = teacher.detector.detect(sharp, FAINT_SCORE)
    return [replace(one, quad=one.quad / scale) for one in found]


def _with_new(
    reader: Reader,
    image: Image,
    settings: Labelling,
    known: Sequence[Detection],
    boxes: Sequence[Detection],
) -> tuple[Detection, ...]:
    """What is known, and each padded box that is not on known text which was read."""
    legible = stack(padded(one.quad) for one in known if one.text_score >= settings.seed_text_score)
    new = [one for one in boxes if not (overlaps(one.quad[None], legible) > 0.5).any()]
    tall = [height_px(one.quad) >= MIN_READ_PX for one in new]
    unread = [one for one, is_tall in zip(new, tall, strict=True) if not is_tall]
    read = read_boxes(reader, image, list(itertools.compress(new, tall)))
    return (*known, *(replace(one, quad=tightened(one.quad)) for one in read + unread))
