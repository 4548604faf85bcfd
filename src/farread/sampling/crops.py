"""Cutting the crops that training, tuning and the proof use in place of the video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from farread.arrays import Image, Quads
from farread.geometry.quads import is_far, stack
from farread.labels import FrameLabels
from farread.video.frames import Frames

TRAINING_SIZE = (384, 256)
"""Enough around a near word to shrink it to a far one."""

HELD_OUT_SIZE = (960, 544)
"""Wide enough to count false alarms, and no dearer in 4K than in 720p."""

ANYWHERE_WEIGHT = 0.8
FAR_WEIGHT = 3
"""How likely a crop is kept: one cut anywhere, to show what is not text, and for each far label in
one. A crop of near text weighs 1."""


@dataclass(frozen=True)
class Crop:
    """Pixels only. Its labels are looked up at each use, so they can change without a decode."""

    frame_index: int
    left: int
    top: int
    size: tuple[int, int]
    png: bytes = field(repr=False)
    scale: float = 1.0
    """By how much its frame was resized first. Its other fields are in those pixels."""

    @classmethod
    def of(
        cls, image: Image, frame_index: int = 0, left: int = 0, top: int = 0, scale: float = 1.0
    ) -> "Crop":
        _, png = cv2.imencode(".png", image)
        return cls(frame_index, left, top, (image.shape[1], len(image)), png.tobytes(), scale)

    def image(self) -> Image:
        return np.asarray(cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_COLOR))


def cut_crops(
    frames: Frames,
    labelled: Sequence[FrameLabels],
    size: tuple[int, int],
    count: int,
    rng: np.random.Generator,
    deploy_size: int = 0,
) -> list[Crop]:
    """At most `count` crops of a clip, which together show as many labels as they can.

    Frames whose long side is over `deploy_size` are shrunk to it first, unless it is zero.
    """
    looked_at = [frame for frame in labelled if frame.looked_at]
    first = frames.at(looked_at[0].frame_index)
    shrunk, scale = deployed(first, deploy_size)
    frame_size = np.array(shrunk.shape[1::-1])
    window = np.minimum(size, frame_size)
    places: dict[tuple[int, int, int], float] = {}
    for frame in looked_at:
        quads = stack(label.quad * scale for label in frame.labels)
        for (left, top), weight in _windows(quads, window, frame_size - window, rng):
            places[frame.frame_index, int(left), int(top)] = weight
    weights = np.array(list(places.values()))
    picks = rng.choice(len(places), min(count, len(places)), False, weights / weights.sum())
    listed = list(places)
    chosen = sorted(listed[pick] for pick in picks)
    width, height = window.tolist()
    images = frames.read([frame_index for frame_index, _, _ in chosen])
    pictures = (deployed(image, deploy_size)[0] for _, image in images)
    return [
        Crop.of(image[top : top + height, left : left + width], frame_index, left, top, scale)
        for image, (frame_index, left, top) in zip(pictures, chosen, strict=True)
    ]


def deployed(image: Image, deploy_size: int) -> tuple[Image, float]:
    """With its scale. Bilinear, jagged as that is, since RapidOCR and PaddleOCR shrink that way."""
    scale = deploy_size / max(image.shape[:2])
    return (cv2.resize(image, None, fx=scale, fy=scale), scale) if 0 < scale < 1 else (image, 1.0)


def _windows(
    quads: Quads, size: np.ndarray, last_corner: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float]]:
    """Top left corners of windows that together show every quad, each with its worth."""
    yield rng.integers(last_corner + 1), ANYWHERE_WEIGHT
    left = quads[rng.permutation(len(quads))]
    while len(left):
        tries = np.clip(left[0].mean(0) - size * rng.uniform(0.25, 0.75, (8, 2)), 0, last_corner)
        corners = tries.astype(int)[:, None, None]
        shown = ((left >= corners) & (left <= corners + size)).all((2, 3))
        best = shown.sum(1).argmax()
        shown[best, 0] = True  # even if it is larger than any window
        yield corners[best, 0, 0], 1 + FAR_WEIGHT * sum(map(is_far, left[shown[best]]))
        left = left[~shown[best]]
