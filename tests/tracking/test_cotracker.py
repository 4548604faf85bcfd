"""Our adapter, against a stand-in for the network that follows coloured dots."""

import cv2
import numpy as np
import pytest
import torch
from support import box, open_frames

from farread.tracking.points.cotracker import CoTracker
from farread.tracking.protocols import Seed

RGB = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)])


def follow_dots(video, queries, iters):
    """Like CoTracker3, it knows only what lies under each query in the query's frame."""
    assert video.shape[2:] == (3, 384, 512)
    assert not queries[0, :, 0].any()
    pictures = video[0].permute(0, 2, 3, 1).numpy()
    places, visible = (
        np.zeros((len(pictures), queries.shape[1], 2)),
        np.zeros((len(pictures), queries.shape[1])),
    )
    for point, (_, x, y) in enumerate(queries[0, :4].round().int()):
        assert np.array_equal(pictures[0, y, x], RGB[point])
        for time, picture in enumerate(pictures):
            if len(pixels := np.argwhere((picture == RGB[point]).all(2))):
                places[time, point], visible[time, point] = pixels.mean(0)[::-1], 0.95
    return tuple(torch.tensor(part)[None] for part in (places, visible, np.full_like(visible, 0.9)))


@pytest.mark.parametrize("width", [40, 160], ids=["native", "shrunk"])
def test_corners_are_followed_both_ways_through_moving_crops_and_kept_only_if_confident(
    tmp_path, width
):
    path = [box(30.5 + 12 * index, 100.5 + index, width, 30) for index in range(50)]
    for index, quad in enumerate(path):
        image = np.zeros((240, 900, 3), np.uint8)
        for corner, colour in list(zip(quad.astype(int), RGB, strict=True))[index in (10, 11) :]:
            cv2.circle(image, corner.tolist(), 6, colour[::-1].tolist(), -1)
        cv2.imwrite(tmp_path / f"{index}.png", image)
    (trail,) = CoTracker(follow_dots).follow(open_frames(tmp_path), range(50), [Seed(27, path[27])])
    assert [index for index in range(50) if not trail.confidence_at(index)] == [10, 11]
    assert trail.confidence_at(0) == pytest.approx(0.95 * 0.9)
    for index in {*range(50)} - {10, 11}:
        assert trail.quad_at(index) == pytest.approx(path[index], abs=0.7)
