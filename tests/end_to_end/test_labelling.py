import itertools

import cv2
import numpy as np
import pytest
from support import box, read_xml

import farread
from farread.formats.icdar import IGNORE
from farread.geometry.quads import ious, is_far, overlaps, stack
from farread.recipe import Labelling, Recipe
from farread.rendering.street import Street
from farread.video.encode import write_video


def labels_in(path):
    return {n: [o for o in objects if o[1] != IGNORE] for n, objects in read_xml(path).items()}


def label(tmp_path, name, images, **settings):
    write_video(tmp_path / "drive.mp4", images, 15)
    recipe = Recipe(Labelling(**settings))
    farread.label(
        tmp_path / "drive.mp4", tmp_path / name, teacher="builtin", recipe=recipe, progress=False
    )
    return labels_in(*farread.export(tmp_path / name, tmp_path / name / "xml"))


def test_exported_labels_lie_on_true_words_and_reach_far_ones(streets, learnt, tmp_path):
    right, far_found = [], []
    for truths, path in zip(streets.values(), farread.export(learnt.run, tmp_path), strict=True):
        for truth, objects in zip(truths, labels_in(path).values(), strict=True):
            ours, words = stack(quad for _, _, quad in objects), stack(w.quad for w in truth.labels)
            right += list((ious(ours, stack([*words, *truth.ignored])) > 0.3).any(1))
            far_found += list((ious(stack(filter(is_far, words)), ours) > 0.3).any(1))
    assert np.mean(right) > 0.93
    assert np.mean(far_found) > 0.6


def test_cutting_into_short_clips_keeps_the_tracks_that_cross_their_edges(tmp_path):
    images = [image for image, _ in Street(11).frames()]
    whole, cut = label(tmp_path, "whole", images), label(tmp_path, "cut", images, clip_seconds=2)
    assert len(cut[1]) >= len(whole[1]) - 1 >= 3
    crossed = 0
    for object_id, _, quad in cut[30]:
        same_word = [i for i, _, later in cut[31] if ious(quad[None], later[None]) > 0.3]
        assert same_word in ([], [object_id])
        crossed += len(same_word)
    assert crossed >= 3


def test_no_track_runs_over_a_cut(tmp_path):
    shots = itertools.chain(*(Street(seed, frame_count=30).frames() for seed in (12, 13)))
    labels = label(tmp_path, "run", [image for image, _ in shots])
    before, after = (
        {o[0] for n in frames for o in labels[n]} for frames in (range(1, 31), range(31, 61))
    )
    assert before
    assert after
    assert not before & after


def test_a_burned_in_time_stamp_gets_no_label(tmp_path):
    images = [image for image, _ in Street(14, frame_count=45).frames()]
    for index, image in enumerate(images):
        image[310:] //= 4
        cv2.putText(image, f"REC 11:30:{20 + index // 15}", (20, 340), 0, 0.7, (0, 255, 255), 2)
    stamp = box(10, 312, 220, 40)[None]
    assert overlaps(stamp, stack(d.quad for d in farread.load("builtin")(images[0]))).max() > 0.9
    quads = stack(
        quad for objects in label(tmp_path, "run", images).values() for _, _, quad in objects
    )
    assert len(quads) > 50
    assert overlaps(stamp, quads).max() < 0.9


def test_a_folder_of_frames_is_labelled_like_a_video(tmp_path):
    (tmp_path / "take").mkdir()
    for index, (image, _) in enumerate(Street(15, frame_count=30).frames()):
        cv2.imwrite(tmp_path / f"take/{index}.png", image)
    result = farread.label(tmp_path / "take", tmp_path / "run", teacher="builtin", progress=False)
    (summary,) = result.inputs
    assert (summary.name, summary.frames) == ("take", 30)
    assert summary.labels > 10 * summary.tracks > 0


def test_footage_with_no_legible_text_is_refused(tmp_path):
    with pytest.raises(farread.InputError, match=r"drive\.mp4: no legible text"):
        label(tmp_path, "run", [image for image, _ in Street(16, 20, signs=0).frames()])
    with pytest.raises(farread.InputError, match="no labels to export"):
        farread.export(tmp_path / "run", tmp_path / "xml")
