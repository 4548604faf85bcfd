"""Measuring how the camera turns and shakes, so that what is left of a word's motion is smooth."""

import cv2
import numpy as np

from farread.arrays import Floats, Image

WORKING_WIDTH_PX = 420
CORNERS = 150
MIN_CORNERS = 12


class ShakeMeter:
    """Feed it consecutive frames, in either direction."""

    def __init__(self) -> None:
        self._grey: Image | None = None
        self._pose = np.eye(3)

    def measure(self, image: Image) -> Floats:
        """The affine (2, 3) matrix from what a camera that never turned would see to this frame."""
        factor = min(max(round(max(image.shape) / WORKING_WIDTH_PX), 1), *image.shape[:2])
        height, width = len(image) // factor, image.shape[1] // factor
        grey = cv2.cvtColor(image[: height * factor, : width * factor], cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
        if self._grey is not None:
            centre = np.array([width, height]) / 2
            places, flows = _corner_flow(self._grey, grey)
            if len(places) >= MIN_CORNERS:
                x, y, roll = _turn(places - centre, flows)
                step = cv2.getRotationMatrix2D((centre * factor).tolist(), -np.degrees(roll), 1)
                step[:, 2] += (x * factor, y * factor)
                self._pose = np.vstack([step, (0, 0, 1)]) @ self._pose
        self._grey = grey
        return self._pose[:2]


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
