"""The teacher looks through a clip."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2

from farread.arrays import Image
from farread.geometry.kernels import tightened
from farread.geometry.quads import height_px, overlaps, stack
from farread.models.protocols import Detection
from farread.models.spotter import Spotter
from farread.recipe import Labelling
from farread.video.clips import Clip
from farread.video.frames import Frames

FAINT_SCORE = 0.3
"""Far below what users keep: even a faint detection is a reason not to teach a spot as blank."""

SECOND_LOOK_SCALE = 0.7
"""Smaller is cheaper, and finds fewer of the words that the first look missed."""


@dataclass(frozen=True)
class Look:
    """What the teacher found in one frame, without its padding. Low detections are not read."""

    frame_index: int
    size: tuple[int, int]
    detections: tuple[Detection, ...]


def detect_clip(
    frames: Frames,
    clip: Clip,
    teacher: Spotter,
    settings: Labelling,
    on_progress: Callable[[float], None],
) -> list[Look]:
    stride = max(round(frames.index.frames_per_second / settings.detections_per_second), 1)
    looks = []
    for frame_index, image in frames.forward(clip.frames[::stride]):
        found = _read(teacher, image, teacher.detector.detect(image, FAINT_SCORE), settings)
        if settings.second_look:
            read = stack(one.quad for one in found if one.text_score >= settings.seed_text_score)
            again = _look_again(teacher, image)
            new = [one for one in again if not (overlaps(one.quad[None], read) > 0.5).any()]
            found += _read(teacher, image, new, settings)
        tight = tuple(replace(one, quad=tightened(one.quad)) for one in found)
        looks.append(Look(frame_index, (image.shape[1], len(image)), tight))
        on_progress((frame_index - clip.start) / len(clip.frames))
    return looks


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


def _read(
    teacher: Spotter, image: Image, found: Sequence[Detection], settings: Labelling
) -> list[Detection]:
    tall = [height_px(one.quad) >= settings.seed_height_px for one in found]
    unread = [one for one, is_tall in zip(found, tall, strict=True) if not is_tall]
    return teacher.read(image, list(itertools.compress(found, tall))) + unread
