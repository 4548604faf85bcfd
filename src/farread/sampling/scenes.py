"""A crop together with its labels: what the student learns from, and is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from farread.geometry.quads import is_inside, stack, touches
from farread.labels import FrameLabels, Truth
from farread.sampling.crops import Crop
from farread.video.timeline import Timeline


@dataclass(frozen=True)
class Scene(Truth):
    crop: Crop

    def for_scoring(self, excused_track_ids: frozenset[int]) -> "Scene":
        """Labels that the crop cuts, or of the given tracks or of none, become ignore regions."""
        kept, excused = [], list(self.ignored)
        for label in self.labels:
            if is_inside(label.quad, *self.crop.size) and label.track_id not in {
                0,
                *excused_track_ids,
            }:
                kept.append(label)
            else:
                excused.append(label.quad)
        return replace(self, labels=tuple(kept), ignored=stack(excused))


def build_scenes(
    recording: str, timeline: Timeline, crops: Sequence[Crop], labelled: Sequence[FrameLabels]
) -> list[Scene]:
    by_index = {frame.frame_index: frame for frame in labelled}
    scenes = []
    for crop in crops:
        frame, corner = by_index[crop.frame_index], np.array([crop.left, crop.top], np.float32)
        labels = (replace(label, quad=label.quad * crop.scale - corner) for label in frame.labels)
        scenes.append(
            Scene(
                recording,
                timeline.seconds_at(crop.frame_index),
                tuple(label for label in labels if touches(label.quad, *crop.size)),
                stack(
                    quad
                    for quad in frame.ignored * crop.scale - corner
                    if touches(quad, *crop.size)
                ),
                crop,
                frame_index=crop.frame_index,
            )
        )
    return scenes
