import numpy as np
from support import box, sighting, track

from farread.detection import Look
from farread.fusion import fuse_as_published, fuse_clip
from farread.geometry.quads import overlaps
from farread.models.protocols import Detection
from farread.tracking.joining import Identity
from farread.video.clips import Clip

CLIP = Clip(0, 10, 0, 10)
PATH = [box(10 * index, 20) for index in range(10)]
WORD = Identity(7, "EXIT")


def is_ignored(frame, quad):
    return bool((overlaps(quad[None], frame.ignored) > 0.99).any())


def test_a_legible_detection_wins_over_the_track_that_fills_in_around_it():
    seen = sighting(4, box(41, 19, 42, 12))
    frames = fuse_clip(
        CLIP, [Look(4, (300, 200), (seen.detection,))], [(WORD, track(0, PATH, [seen]))]
    )
    labels = [label for frame in frames for label in frame.labels]
    assert [label.source for label in labels] == ["points"] * 4 + ["detected"] + ["points"] * 5
    assert np.array_equal(labels[4].quad, seen.detection.quad)
    assert {(label.track_id, label.text) for label in labels} == {(7, "EXIT")}
    assert not any(len(frame.ignored) for frame in frames)


def test_a_gap_in_a_track_is_ignored_not_labelled():
    frames = fuse_clip(CLIP, [], [(WORD, track(0, PATH, gaps={3, 4}))])
    assert [frame.frame_index for frame in frames if not frame.labels] == [3, 4]
    assert is_ignored(frames[3], PATH[3])


def test_a_track_that_the_reader_did_not_confirm_is_ignored_all_along():
    frames = fuse_clip(CLIP, [], [(Identity(7, ""), track(0, PATH))])
    assert all(not frame.labels and is_ignored(frame, PATH[n]) for n, frame in enumerate(frames))


def test_text_that_is_fixed_to_the_frame_is_ignored():
    stamp = box(5, 180)
    frames = fuse_clip(CLIP, [], [(WORD, track(0, [stamp] * 10, [sighting(0, stamp)]))])
    assert all(not frame.labels and is_ignored(frame, stamp) for frame in frames)


def test_a_faint_detection_is_ignored_unless_a_label_explains_it():
    alone, on_label = Detection(box(200, 100), 0.35), Detection(box(19, 19, 42, 12), 0.35)
    frame = fuse_clip(CLIP, [Look(2, (300, 200), (alone, on_label))], [(WORD, track(0, PATH))])[2]
    assert np.allclose(frame.ignored, [alone.quad])


def test_a_word_inside_a_labelled_line_is_not_labelled_twice_even_where_it_was_detected():
    line = [box(10 * index, 20, 120, 12) for index in range(10)]
    tracks = [
        (WORD, track(0, PATH, [sighting(2, PATH[2])])),
        (Identity(8, "EXIT HERE"), track(0, line, [sighting(5, line[5], "EXIT HERE")])),
    ]
    assert all(
        [label.track_id for label in frame.labels] == [8] for frame in fuse_clip(CLIP, [], tracks)
    )


def test_as_published_every_confident_detection_is_a_label_and_beats_the_track_under_it():
    found = [
        Detection(box(21, 20), 0.9),
        Detection(box(200, 100), 0.6),
        Detection(box(200, 150), 0.4),
    ]
    frames = fuse_as_published(
        CLIP, [Look(2, (300, 200), tuple(found))], [(WORD, track(0, PATH, gaps={5}))]
    )
    assert [(one.source, one.track_id) for one in frames[2].labels] == [
        ("detected", 7),
        ("detected", 0),
    ]
    assert [len(frame.labels) for frame in frames] == [1, 1, 2, 1, 1, 0, 1, 1, 1, 1]
    assert not any(len(frame.ignored) for frame in frames)
