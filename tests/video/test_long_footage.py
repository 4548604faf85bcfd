"""What is skipped, counted in frames decoded and looks taken."""

import cv2
import numpy as np
import pytest
from footage import encode
from support import open_frames

import farread
from farread.detection import detect_clip
from farread.models.spotter import Spotter
from farread.recipe import Labelling
from farread.rendering.street import Street
from farread.scouting import scout_frames
from farread.video import decode as decoding
from farread.video import skim
from farread.video.clips import cut_into_clips
from farread.video.index import Index


def street(seed, count, **options):
    return [image for image, _ in Street(seed, frame_count=count, **options).frames()]


def stamped(images):
    """With a clock, and the noise of a sensor."""
    noise = np.random.default_rng(0).integers(4, size=(7, *images[0].shape), dtype=np.uint8)
    for index, image in enumerate(images):
        shown = cv2.add(image, noise[index % 7])
        shown[322:, :170] = 0
        cv2.putText(shown, f"REC 11:30:{20 + index // 15}", (10, 344), 0, 0.6, (0, 255, 255), 1)
        yield shown


class Counting:
    def __init__(self):
        self.spotter, self.shapes = farread.load("builtin"), []

    def detect(self, image, min_score):
        self.shapes.append(image.shape)
        return self.spotter.detector.detect(image, min_score)


def look(path, **settings):
    frames, counter = open_frames(path), Counting()
    teacher, (clip,) = Spotter(counter, counter.spotter.reader), cut_into_clips(frames.index, 10)
    return detect_clip(frames, clip, teacher, Labelling(**settings), lambda _: None), counter.shapes


def test_a_parked_stretch_is_neither_decoded_nor_in_any_clip_but_cuts_are_found(
    tmp_path, monkeypatch
):
    drive, other = street(1, 30), street(2, 20)
    images = stamped([*drive[:22], *[drive[22]] * 300, *drive[23:], *other])
    path = encode(tmp_path / "a.mp4", images, g="15", sc_threshold="0", preset="ultrafast")
    decoded, decode = [], decoding.frame_of

    def counting(*arguments):
        decoded.append(arguments)
        return decode(*arguments)

    monkeypatch.setattr(decoding, "frame_of", counting)
    index = open_frames(path).index
    assert (index.frame_count, index.cuts, index.parked) == (349, (329,), ((30, 316),))
    assert len(decoded) < 90 + skim.CHECKED_FRAMES
    assert [(clip.reach_start, clip.reach_stop) for clip in cut_into_clips(index, 10)] == [
        (0, 30),
        (316, 329),
        (329, 349),
    ]


def test_a_clip_with_no_text_but_its_clock_gets_few_looks_at_full_size_and_no_seeds(tmp_path):
    looks, shapes = look(encode(tmp_path / "a.mp4", stamped(street(3, 75, signs=0))))
    assert shapes == [(352, 640, 3)] * 5
    assert all(one.is_quiet and one.detections for one in looks)


def test_scouting_takes_nothing_from_a_clip_with_text_and_repeats_no_look(tmp_path):
    path = encode(tmp_path / "a.mp4", stamped(street(3, 48, signs=1)))
    (scouted, shapes), (plain, plain_shapes) = look(path), look(path, scout_seconds=0)
    assert [repr(one) for one in scouted if one.frame_index != 21] == [
        repr(one) for one in plain if one.frame_index != 21
    ]
    assert (len(plain), len(plain_shapes)) == (16, 16 + 8)
    assert len(shapes) == len(plain_shapes) + 1  # the one scout that falls on an odd look


@pytest.mark.parametrize(
    ("size", "scouts"),
    [((1920, 1080), list(range(24, 600, 60))), ((3840, 2160), [50, 200, 300, 400, 550])],
)
def test_in_4k_scouts_are_half_as_many_and_on_keyframes(size, scouts):
    index = Index(600, 60, keyframes=tuple(range(0, 600, 50)), size=size)
    assert scout_frames(index, range(0, 600, 12), 1.0) == scouts
