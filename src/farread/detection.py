"""The teacher looks through a clip."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from farread.geometry.quads import height_px
from farread.models.protocols import Detection
from farread.models.spotter import Spotter
from farread.recipe import Labelling
from farread.video.clips import Clip
from farread.video.frames import Frames

FAINT_SCORE = 0.3
"""Far below what users keep: even a faint detection is a reason not to teach a spot as blank."""


@dataclass(frozen=True)
class Look:
    """What the teacher found in one frame. Only detections tall enough to be legible are read."""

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
        found = teacher.detector.detect(image, FAINT_SCORE)
        tall = [height_px(detection.quad) >= settings.seed_height_px for detection in found]
        read = teacher.read(image, list(itertools.compress(found, tall)))
        unread = [detection for detection, is_tall in zip(found, tall, strict=True) if not is_tall]
        looks.append(Look(frame_index, (image.shape[1], len(image)), (*read, *unread)))
        on_progress((frame_index - clip.start) / len(clip.frames))
    return looks
