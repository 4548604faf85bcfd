"""Measuring how the camera turns and shakes, so that what is left of a word's motion is smooth."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

import cv2
import numpy as np

from farread.arrays import Floats, Image

WORKING_WIDTH_PX = 420
CORNERS = 150
MIN_CORNERS = 12


class ShakeMeter:
    """Of one recording. It measures each pair of frames once, however many passes cross it."""

    def __init__(self) -> None:
        self._steps: dict[int, Floats] = {}

    def poses(self, images: Iterable[tuple[int, Image]]) -> Iterator[tuple[int, Image, Floats]]:
        """To consecutive frames, in either direction, it adds the affine (2, 3) matrix from what a
        camera that never turned would see.
        """
        pose, last = np.eye(3), None
        for frame_index, image in images:
            small = cache(partial(_small, image))
            if last is not None:
                is_forward = last[0] < frame_index
                if (earlier := min(last[0], frame_index)) not in self._steps:
                    before, after = (last[1], small) if is_forward else (small, last[1])
                    self._steps[earlier] = _step(before(), after(), _shrinkage(image))
                step = self._steps[earlier]
                pose = (step if is_forward else np.linalg.inv(step)) @ pose
            last = frame_index, small
            yield frame_index, image, pose[:2]


def _shrinkage(image: Image) -> int:
    return int(min(max(round(max(image.shape) / WORKING_WIDTH_PX), 1), *image.shape[:2]))


def _small(image: Image) -> Image:
    factor = _shrinkage(image)
    height, width = len(image) // factor, image.shape[1] // factor
    grey = cv2.cvtColor(image[: height * factor, : width * factor], cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def _step(before: Image, after: Image, factor: int) -> Floats:
    """The (3, 3) turn from one small picture to the next, in the pixels of their frames."""
    step, centre = np.eye(3), np.array(before.shape[::-1]) / 2
    places, flows = _corner_flow(before, after)
    if len(places) >= MIN_CORNERS:
        x, y, roll = _turn(places - centre, flows)
        step[:2] = cv2.getRotationMatrix2D((centre * factor).tolist(), -np.degrees(roll), 1)
        step[:2, 2] += (x * factor, y * factor)
    return step


def _corner_flow(before: Image, after: Image) -> tuple[Floats, Floats]:
    """Places and flows, both (count, 2), of the corners that track there and back."""
    corners = cv2.goodFeaturesToTrack(before, CORNERS, 0.01, 10)
    if corners is None:
        return np.zeros((0, 2)), np.zeros((0, 2))
    start = corners.reshape(-1, 2)
    end, found, _ = cv2.calcOpticalFlowPyrLK(before, after, start, start.copy(), winSize=(11, 11))
    back, _, _ = cv2.calcOpticalFlowPyrLK(after, before, end, end.copy(), winSize=(11, 11))
    good = (found.ravel() == 1) & (np.hypot(*(back - start).T) < 0.5)
    return ((start + end) / 2)[good], (end - start)[good]


def _turn(places: Floats, flows: Floats) -> Floats:
    """The shift (x, y) and the roll in radians that the camera's turning adds to every flow.

    Travel alone moves each point along a ray from the spot that the camera heads for, however far
    the point is. So fit the turn and that spot until what remains of each flow lies on its ray.
    """
    rolled = places[:, ::-1] * (-1, 1)
    unknowns = np.array([*np.median(flows, axis=0), 0, 0, 0])  # shift, roll, heading
    prior = np.diag([1e-3, 1e-3, 1e2, 1e-4, 1e-4])
    for attempt in range(8):
        rays, travel = places - unknowns[3:], flows - unknowns[:2] - unknowns[2] * rolled
        across = rays[:, ::-1] * (1, -1) / (length := np.hypot(*rays.T)[:, None] + 7)
        errors, speeds = (travel * across).sum(1), np.hypot(*travel.T)
        slopes = np.column_stack(
            [across, (rolled * across).sum(1), travel[:, ::-1] * (-1, 1) / length]
        )
        # Far points move least and tell most. What moves by itself soon counts for nothing.
        tolerance = 0.1 + 0.03 * speeds + 0.5**attempt
        weighted = slopes.T / (1 + (errors / tolerance) ** 2) / (1 + (speeds / 2) ** 2)
        pull = prior @ (unknowns * (0, 0, 1, 1, 1))
        unknowns += np.linalg.solve(weighted @ slopes + prior, weighted @ errors - pull)
    return unknowns[:3]
