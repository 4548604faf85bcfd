"""Predicting where a word will be from where it has been."""

from collections import deque

import numpy as np

from farread.arrays import Floats, Quad
from farread.geometry.quads import areas

MEMORY_FRAMES = 20
"""More smooths the noise of far text, and follows braking and turning later."""

MAX_ZOOM = 2.5
"""A word that should have grown more than this since it was seen has gone past the camera."""


class Motion:
    """A word that moves at a steady speed through space, seen by a steady camera.

    Its distance then changes linearly with time, and so does its place in the picture times that
    distance. This foresees the rush of near text, which a steady speed in pixels does not.
    """

    def __init__(self) -> None:
        self._seen: deque[tuple[int, Quad]] = deque(maxlen=MEMORY_FRAMES)

    @property
    def is_known(self) -> bool:
        return len(self._seen) > 1

    def observe(self, frame_index: int, quad: Quad) -> None:
        self._seen.append((frame_index, quad))

    def predict(self, frame_index: int) -> Quad | None:
        """None once the word has gone past."""
        last_index, last = self._seen[-1]
        if not self.is_known:
            return last
        times = np.array([index - last_index for index, _ in self._seen])
        quads = np.stack([quad for _, quad in self._seen])
        sizes = np.sqrt(areas(quads))
        distances = sizes[-1] / sizes
        centre = last.mean(0)
        places = (quads.mean(1) - centre) * distances[:, None]
        ahead = frame_index - last_index
        # A short step trusts the latest speed. A long guess needs the average of many frames.
        steady_weights = np.exp(-np.abs(times) / MEMORY_FRAMES)
        recent_weights = np.exp(-(np.abs(times) - abs(times[-2])) / (1 + abs(ahead)))
        distance = 1 + ahead * _slope(times, distances[:, None], steady_weights)[0]
        place = ahead * _slope(times, places, recent_weights)
        if distance < 1 / MAX_ZOOM:
            return None
        return np.asarray(centre + (last - centre + place) / distance, np.float32)


def _slope(times: Floats, values: Floats, weights: Floats) -> Floats:
    """Of the weighted least-squares line through each column of `values`."""
    offsets = times - weights @ times / weights.sum()
    return np.asarray((weights * offsets) @ values / (weights @ offsets**2))
