"""The carrier trackers. Those with SAM 2.1 use its real weights, from the hub."""

import gc

import cv2
import numpy as np
import pytest
import torch
from support import box, open_frames

from farread.errors import InputError
from farread.geometry.quads import ious
from farread.recipe import Tracking
from farread.rendering.clutter import draw_clutter
from farread.tracking.carriers import rescue
from farread.tracking.carriers.published import carried_quads, carrier_hulls, carry_back
from farread.tracking.carriers.sam import Sam
from farread.tracking.points.template import TemplateTracker
from farread.tracking.protocols import Seed, Trail
from farread.video.encode import write_video

BACKDROP = draw_clutter(480, 320, np.random.default_rng(1)) // 4 + 20


def scene(x, y, scale):
    """A sign of two words, and their boxes."""
    sign = np.full((100, 160, 3), (40, 190, 240), np.uint8)
    for text, baseline in (("BANK", 40), ("24 ATM", 82)):
        cv2.putText(sign, text, (36, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (30, 30, 30), 2)
    matrix = np.array([[scale, 0, x], [0, scale, y]], np.float32)
    image = cv2.warpAffine(
        sign, matrix, (480, 320), BACKDROP.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )
    return image, [box(30, top, 94, 30) * np.float32(scale) + matrix[:, 2] for top in (16, 58)]


@pytest.fixture(scope="module")
def sam():
    return Sam(Tracking().carrier_model, rescue.CROP_PX)


class Scripted:
    """A segmenter that gives the masks of these rectangles, in turn."""

    def __init__(self, *rectangles):
        self._rectangles = iter(rectangles)

    def start(self, image, point):
        return self.step(image)

    def step(self, image):
        mask, (x, y, width, height) = np.zeros((100, 100), bool), next(self._rectangles)
        mask[y : y + height, x : x + width] = True
        return mask


def carried(*rectangles):
    quad = box(20, 20, 20, 6)
    return list(carried_quads(quad, carrier_hulls(Scripted(*rectangles), rectangles, quad)))


def test_a_hidden_carrier_is_a_gap_and_the_track_goes_on_after_it():
    (_, hidden), (quad, seen) = carried((10, 10, 40, 30), (0, 0, 0, 0), (30, 10, 40, 30))
    assert (bool(hidden), bool(seen)) == (False, True)
    assert quad == pytest.approx(box(40, 20, 20, 6), abs=0.1)


@pytest.mark.parametrize("jump", [(0, 0, 100, 100), (10, 10, 4, 3)], ids=["whole frame", "speck"])
def test_a_mask_that_jumps_ends_the_track_and_makes_no_label(jump):
    assert len(carried((10, 10, 40, 30), (12, 10, 40, 30), jump, (14, 10, 40, 30))) == 1


def test_sam_carries_a_word_backward_on_its_sign(sam, tmp_path):
    images, boxes = zip(
        *(scene(150 + 12 * n, 90 - 4 * n, 0.7 + 0.06 * n) for n in range(6)), strict=True
    )
    write_video(tmp_path / "a.mp4", images, 15)
    trail = carry_back(
        sam, open_frames(tmp_path / "a.mp4"), range(6), Trail.around(Seed(5, boxes[5][0]), [], [])
    )
    assert (trail.frames, trail.carried) == (range(6), frozenset(range(5)))
    assert np.diag(ious(trail.quads, np.stack(boxes)[:, 0])).min() > 0.6


def test_one_carrier_finds_both_its_lost_words_again_within_the_budget(sam, tmp_path, monkeypatch):
    # The sign hides, and comes back far from where it was heading.
    places = (
        [(250, 150, 0.5)] * 14 + [(-999, 0, 1)] * 4 + [(160, 90, 0.6 + n / 50) for n in range(8)]
    )
    images, boxes = zip(*(scene(*place) for place in places), strict=True)
    write_video(tmp_path / "a.mp4", images, 15)
    frames, tracker = open_frames(tmp_path / "a.mp4"), TemplateTracker()
    lost = [
        Trail.around(
            Seed(25, boxes[25][n]),
            [(boxes[i][n], 0.9) for i in range(24, 17, -1)] + [(boxes[18][n], 0)] * 18,
            [],
        )
        for n in range(2)
    ]
    calls, step = [], sam.step
    monkeypatch.setattr(sam, "step", lambda image: calls.append(image.shape) or step(image))
    assert [t.seen_span for t in rescue.rescue(sam, tracker, frames, range(26), lost, 3)] == [
        range(18, 26)
    ] * 2
    assert not calls
    for number, trail in enumerate(rescue.rescue(sam, tracker, frames, range(26), lost, 4)):
        assert trail.carried == frozenset(range(14))
        assert ious(trail.quads[:1], boxes[0][number][None]) > 0.7
    assert calls == [(512, 512, 3)] * len(calls)
    assert len(calls) <= 4


def test_sams_memory_stays_flat_over_frames_and_carriers():
    def tensor_bytes():
        gc.collect()
        return sum(one.nbytes for one in gc.get_objects() if type(one) is torch.Tensor)

    sam, (image, (quad, _)), sizes = Sam(Tracking().carrier_model, 256), scene(150, 90, 1), []
    for steps in (18, 30):
        sam.start(image, quad.mean(0))
        for _ in range(steps):
            sam.step(image)
        sizes.append(tensor_bytes())
    assert sizes[0] == sizes[1]


def test_a_folder_without_sam_is_refused(tmp_path):
    with pytest.raises(InputError, match="SAM"):
        Sam(str(tmp_path), 256)
