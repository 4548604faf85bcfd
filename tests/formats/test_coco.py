import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from pycocotools.coco import COCO
from support import box, open_frames, read_xml, text_boxes

import farread
from farread.formats.boxes import Box
from farread.formats.deepsolo import deepsolo_fields
from farread.formats.dptext import dptext_fields
from farread.formats.icdar import IGNORE
from farread.geometry.quads import ious, is_convex, stack
from farread.sampling.blanking import blank_out


@given(text_boxes)
def test_outlines_go_clockwise_through_the_corners(quad):
    curve = np.reshape(deepsolo_fields(Box("1", quad, "A"))["bezier_pts"], (8, 2))
    assert curve[[0, 3, 4, 7]] == pytest.approx(quad, abs=0.01)
    assert np.array([1, 3, 3, 1]) @ curve[:4] / 8 == pytest.approx(quad[:2].mean(0), abs=0.01)
    upside_down = np.roll(quad, 2, axis=0)
    corners = np.reshape(dptext_fields(Box("1", upside_down, ""))["polys"], (16, 2))[[0, 7, 8, 15]]
    assert corners == pytest.approx(quad, abs=0.01)
    assert is_convex(corners)


@pytest.mark.parametrize(
    ("text", "classes"),
    [("Az-09 é", [0, 25, 26, 35, 36]), ("?!", [36]), ("b" * 30, [1] * 25)],
)
def test_a_transcript_becomes_25_classes_that_are_never_all_padding(text, classes):
    assert deepsolo_fields(Box("1", box(0, 0), text))["rec"] == classes + [37] * (25 - len(classes))


def test_an_ignore_region_is_painted_out_but_a_word_in_it_is_not():
    image = np.full((60, 120, 3), 200, np.uint8)
    image[20:30, 20:50] = image[20:30, 70:100] = 0
    blanked = blank_out(image, [box(60, 15, 50, 20), box(25, 22, 10, 4)], [box(20, 20, 30, 10)])
    assert (blanked[:, :55] == image[:, :55]).all()
    assert blanked[:, 55:].min() > 190


@pytest.mark.parametrize(("format", "field"), [("deepsolo", "bezier_pts"), ("dptext", "polys")])
def test_an_export_opens_in_cocos_own_reader_with_the_runs_labels_and_frames(
    learnt, streets, tmp_path, format, field
):
    coco = COCO(*farread.export(learnt.run, tmp_path, format=format))
    labels = {path.stem: read_xml(path) for path in farread.export(learnt.run, tmp_path / "xml")}
    assert len(coco.imgs) > 40
    assert len(coco.anns) == len(coco.dataset["annotations"])
    for picture in coco.imgs.values():
        name, number = picture["file_name"].removesuffix(".jpg").split("/")
        quads = [quad for _, text, quad in labels[name][int(number)] if text != IGNORE]
        outlines = [np.reshape(one[field], (2, -1, 2)) for one in coco.imgToAnns[picture["id"]]]
        assert np.diag(ious(stack(quads), stack(o[:, [0, -1]] for o in outlines))).min() > 0.9
    video = next(path for path in streets if path.stem == name)
    saved = cv2.imread(tmp_path / "images" / picture["file_name"])
    assert np.median(cv2.absdiff(saved, open_frames(video).at(int(number) - 1))) <= 1


def test_a_data_set_replaces_only_an_earlier_one_of_its_own_kind(learnt, predicted, tmp_path):
    (tmp_path / "annotations.json").write_text("mine")
    for folder in (tmp_path, predicted[2]):
        with pytest.raises(farread.InputError, match="name another folder"):
            farread.export(learnt.run, folder, format="deepsolo")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    for _ in range(2):
        farread.detect(
            predicted[2] / "images/street_0/000001.jpg",
            tmp_path / "again",
            model="builtin",
            format="dptext",
        )


def test_an_export_with_pictures_says_which_video_is_missing(run_copy, streets, tmp_path):
    (job := run_copy / "run.json").write_text(job.read_text().replace(".mp4", ".gone"))
    with pytest.raises(farread.InputError, match=r"street_.\.gone: .* --videos"):
        farread.export(run_copy, tmp_path / "out", format="dptext")
    assert not (tmp_path / "out").exists()
    assert farread.export(run_copy, tmp_path / "out", format="dptext", videos=list(streets))


@pytest.fixture(scope="module")
def predicted(streets, tmp_path_factory):
    """A video, and what DeepSolo would save for it if it found just the near words."""
    (video, truths), folder = next(iter(streets.items())), tmp_path_factory.mktemp("predicted")
    (listing,) = farread.detect(video, folder, model="builtin", format="deepsolo")
    results = [
        {"image_id": picture["id"], "polys": word.quad.tolist(), "rec": "", "score": 0.8}
        for picture, truth in zip(COCO(listing).imgs.values(), truths, strict=True)
        for word in truth.labels
        if np.ptp(word.quad[:, 1]) > 16
    ]
    (folder / "text_results.json").write_text(json.dumps(results), "utf-8-sig")
    return video, truths, folder


def test_saved_predictions_teach_far_words_that_they_do_not_hold(predicted, tmp_path):
    video, truths, folder = predicted
    farread.label(video, run := tmp_path / "run", teacher=folder, reader="builtin")
    first = read_xml(*farread.export(run, tmp_path))[1]
    far = stack(word.quad for word in truths[0].labels if np.ptp(word.quad[:, 1]) < 12)
    assert len(far) >= 3
    assert (ious(far, stack(q for _, text, q in first if text != IGNORE)) > 0.5).any(1).mean() > 0.6
    for train in (lambda: farread.train(run), lambda: farread.learn(video, run)):
        with pytest.raises(farread.InputError, match="saved predictions have no weights"):
            train()


def test_any_detectors_xml_is_a_teacher_too(streets, tmp_path):
    first, second, *_ = streets
    farread.detect(first, tmp_path / "saved", model="builtin")
    options = {"out": tmp_path / "run", "teacher": tmp_path / "saved", "reader": "builtin"}
    assert farread.label(first, **options).inputs[0].labels > 150
    with pytest.raises(farread.InputError, match=r"street_1\.xml: no such file"):
        farread.label(second, **options)
    with pytest.raises(farread.InputError, match="name it again, with its predictions"):
        farread.label(second, tmp_path / "run")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"score": 0.8', '"score": 80', "scores must be from 0 to 1"),
        ('"image_id": ', '"image_id": 900', "is not in"),
        ('"polys"', '"bbox"', "missing required field `polys`"),
    ],
)
def test_bad_predictions_are_refused_with_the_cause(predicted, tmp_path, old, new, cause):
    video, _, folder = predicted
    shutil.copy(folder / "annotations.json", tmp_path)
    path = tmp_path / "text_results.json"
    path.write_text((folder / path.name).read_text("utf-8-sig").replace(old, new))
    with pytest.raises(farread.InputError, match=cause):
        farread.label(video, tmp_path / "run", teacher=path, reader="builtin")
