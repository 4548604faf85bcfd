"""The formats that are only written. Each is read here as its tool documents it."""

import importlib
import json
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from cases import assert_same, clips, scratch
from hypothesis import given, settings, strategies
from support import box

import farread
from farread.formats.boxes import Box
from farread.formats.data_sets import Picture
from farread.formats.overlay import STUDENT, TEACHER
from farread.geometry.quads import rectangle

SIZE = (240, 200)
NAMES = strategies.sampled_from(["a", "front/images", "tab\tand\nline", "é 100%"])


def writer(format):
    return importlib.import_module(f"farread.formats.{format}").write


def quad(values):
    return np.reshape(np.float32(values), (4, 2))


def read_coco(path):
    data = json.loads(path.read_text())
    for picture in data["images"]:
        found = (one for one in data["annotations"] if one["image_id"] == picture["id"])
        boxes = [Box("", quad(one["segmentation"]), one.get("text")) for one in found]
        yield path.parent / "images" / picture["file_name"], boxes


def read_yolo(path):
    for line in path.with_name("train.txt").read_text("utf-8").splitlines():
        labels = path.parent / "/labels/".join(line.rsplit("/images/", 1)).replace(".jpg", ".txt")
        rows = (row.split()[1:] for row in labels.read_text().splitlines())
        yield path.parent / line, [Box("", quad(row) * SIZE, "") for row in rows]


def read_paddleocr(path):
    for line in (path / "det/train.txt").read_text("utf-8").splitlines():
        name, label = line.split("\t")
        found = ((quad(one["points"]), one["transcription"]) for one in json.loads(label))
        yield (
            path / "det" / name,
            [Box("", q, None if t in ("###", "*") else t.strip()) for q, t in found],
        )


def read_odvg(path):
    for picture in map(json.loads, path.read_text().splitlines()):
        boxes = [Box("", rectangle(*one["bbox"]), "") for one in picture["detection"]["instances"]]
        yield path.parent / "images" / picture["filename"], boxes


def clipped(boxes, shape=lambda quad: quad):
    return [replace(b, quad=np.clip(shape(b.quad), 0, SIZE), text="") for b in boxes if b.text]


KEPT = {
    "coco": list,
    "yolo": clipped,
    "paddleocr": list,
    "odvg": lambda boxes: clipped(boxes, lambda q: rectangle(*q.min(0), *q.max(0))),
}


@pytest.mark.parametrize("format", KEPT)
@settings(max_examples=25)
@given(clips(max_frames=2), NAMES)
def test_pictures_and_boxes_read_back(format, clip, name):
    images = [np.full((*SIZE[::-1], 3), 50 * n, np.uint8) for n in clip]
    with scratch() as folder:
        path = writer(format)(folder, (Picture(name, n, images[n], clip[n]) for n in clip))
        paths, boxes = zip(*globals()[f"read_{format}"](path), strict=True)
        assert np.array_equal([cv2.imread(path) for path in paths], images)
    assert_same(dict(enumerate(boxes)), {n: KEPT[format](clip[n]) for n in clip}, ids=False)


def test_the_readers_data_set_has_each_legible_word_cut_out(tmp_path):
    image = np.zeros((100, 200, 3), np.uint8)
    image[20:36, 20:100] = 255
    boxes = [Box("1", box(20, 20, 80, 16), "NO\tENTRY"), Box("2", box(20, 60, 20, 4), "far")]
    writer("paddleocr")(tmp_path, [Picture("a", 0, image, boxes, held_out=True)])
    name, text = (tmp_path / "rec/val.txt").read_text().removesuffix("\n").split("\t")
    assert (text, (tmp_path / "rec/dict.txt").read_text().split()) == ("NO ENTRY", list("ENORTY"))
    assert cv2.imread(tmp_path / "rec" / name)[3:-3, 3:-3].min() > 240


def test_an_xml_file_of_the_users_is_never_replaced(learnt, tmp_path):
    for _ in range(2):
        *_, last = farread.export(learnt.run, tmp_path, format="cvat")
    last.write_text("<annotations>corrected by a person</annotations>")
    for format in ("cvat", "icdar"):
        with pytest.raises(farread.InputError, match="so it stays"):
            farread.export(learnt.run, tmp_path, format=format)
    assert "person" in last.read_text()


def test_a_data_set_leaves_no_picture_of_the_one_before_and_all_of_the_users_files(tmp_path):
    for name in ("old", "new"):
        cv2.imwrite(picture := tmp_path / f"{name}.png", np.zeros((64, 64, 3), np.uint8))
        farread.detect(picture, tmp_path / "out", model="builtin", format="yolo", progress=False)
        (tmp_path / f"out/images/my {name}.jpg").touch()
    names = {path.name for path in tmp_path.glob("out/*/*")}
    assert names == {"new_000001.jpg", "new_000001.txt", "my old.jpg", "my new.jpg"}


def count(image, colour):
    return (np.abs(image.astype(int) - colour).max(2) < 50).sum()


def test_export_draws_the_labels_on_every_frame_of_each_video(learnt, tmp_path):
    paths = farread.export(learnt.run, tmp_path, format="overlay", progress=False)
    assert [path.name for path in paths] == [f"street_{n}.overlay.mp4" for n in range(4)]
    with av.open(paths[0]) as container:
        assert container.streams.video[0].average_rate == 15
        assert sum(1 for _ in container.decode()) == 45


def test_side_by_side_shows_the_runs_teacher_left_and_its_student_right(learnt, tmp_path):
    image = np.full((121, 321, 3), 90, np.uint8)
    cv2.putText(image, "PARKING", (90, 80), 0, 0.8, (255, 255, 255), 2)
    cv2.imwrite(picture := tmp_path / "sign.png", image)
    (path,) = farread.detect(picture, tmp_path, model=learnt.student, format="side-by-side")
    left, right = np.array_split(cv2.imread(path)[40:], 2, axis=1)
    assert path == Path(tmp_path, "sign.side-by-side.png")
    assert min(count(left, TEACHER), count(right, STUDENT)) > 100
    assert count(left, STUDENT) == count(right, TEACHER) == 0
    with pytest.raises(farread.InputError, match="or a --teacher"):
        farread.detect(picture, tmp_path, model="builtin", format="side-by-side")
