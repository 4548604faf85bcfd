import cv2
import numpy as np
import pytest
from support import box, open_frames

from farread.geometry.quads import height_px, ious, is_far, transform
from farread.rendering.clutter import draw_clutter
from farread.rendering.street import Street
from farread.tracking.points.motion import Motion
from farread.tracking.points.shake import ShakeMeter
from farread.tracking.points.template import TemplateTracker
from farread.tracking.protocols import Seed
from farread.video.encode import write_video


def follow(tmp_path, images, seeds):
    write_video(tmp_path / "clip.mp4", images, 15)
    return TemplateTracker().follow(open_frames(tmp_path / "clip.mp4"), range(len(images)), seeds)


@pytest.mark.parametrize("direction", [1, -1], ids=["approaching", "receding"])
def test_words_are_followed_from_their_clearest_view_to_where_they_are_far(tmp_path, direction):
    images, truths = zip(*list(Street(7).frames())[::direction], strict=True)
    words = {}
    for index, truth in enumerate(truths):
        for label in truth.labels:
            words.setdefault(label.track_id, {})[index] = label.quad
    paths = [path for path in words.values() if max(map(height_px, path.values())) > 18]
    starts = [min(path, key=lambda index: abs(height_px(path[index]) - 24)) for path in paths]
    trails = follow(
        tmp_path, images, [Seed(i, path[i]) for i, path in zip(starts, paths, strict=True)]
    )
    hits = [
        bool(trail.confidence_at(index))
        and ious(quad[None], trail.quad_at(index)[None]).item() > 0.6
        for path, trail in zip(paths, trails, strict=True)
        for index, quad in path.items()
        if is_far(quad) and height_px(quad) > 5
    ]
    assert len(hits) > 100
    assert np.mean(hits) > 0.85


def test_hidden_text_is_a_gap_with_a_fair_guess_and_is_found_again(tmp_path):
    images = []
    for index in range(40):
        image = draw_clutter(320, 128, np.random.default_rng(0)) // 3
        cv2.rectangle(image, (20 + 4 * index, 40), (120 + 4 * index, 90), (230, 230, 230), -1)
        cv2.putText(
            image, "EXIT 4", (32 + 4 * index, 72), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (0, 0, 160), 2
        )
        if 12 <= index < 22:
            image[:, 40:240] = (90, 140, 60)  # a passing van
        images.append(image)
    (trail,) = follow(tmp_path, images, [Seed(35, box(28 + 4 * 35, 52, 80, 26))])
    assert trail.frames == range(40)
    assert [index for index in range(40) if not trail.confidence_at(index)] == list(range(12, 22))
    for index in range(40):
        assert ious(trail.quad_at(index)[None], box(28 + 4 * index, 52, 80, 26)[None]) > 0.7


def test_motion_foresees_the_rush_of_nearing_text():
    def seen_at(time):
        return box(3, -1, 2, 0.5) * 500 / (30 - time) + np.float32((320, 180))

    motion = Motion()
    for time in range(8):
        motion.observe(time, seen_at(time))
    assert motion.predict(17) == pytest.approx(seen_at(17), abs=0.1)


def test_the_cameras_turning_is_measured():
    scene = draw_clutter(640, 360, np.random.default_rng(3))
    turn = cv2.getRotationMatrix2D((320, 180), 0.8, 1)
    turn[:, 2] += (5, -3)
    frames = [(0, scene), (1, cv2.warpAffine(scene, turn, (640, 360), None, 1, cv2.BORDER_REFLECT))]
    there, back = (list(ShakeMeter().poses(way))[1][2] for way in (frames, frames[::-1]))
    corners = box(100, 60, 440, 240)
    assert transform(corners, there) == pytest.approx(transform(corners, turn), abs=0.7)
    assert transform(transform(corners, there), back) == pytest.approx(corners, abs=0.01)
