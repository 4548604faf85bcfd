"""A run's exports, opened by the tools that they are for."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from support import read_xml

import farread
from farread.formats.icdar import IGNORE

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def read_with(tmp_path_factory):
    pins = HERE / "readers.txt"
    folder = HERE.parents[1] / ".tools" / f"readers-{hashlib.md5(pins.read_bytes()).hexdigest()}"
    if not folder.exists():
        draft = folder.with_suffix(".part")
        install = ["install", "--quiet", "--upgrade", "--no-deps", "--no-compile", "-r", pins]
        subprocess.check_call([sys.executable, "-m", "pip", *install, "--target", draft])
        draft.rename(folder)
    home = tmp_path_factory.mktemp("home")
    # Ultralytics fetches a font unless it has one of this name.
    (home / "Ultralytics").mkdir()
    (home / "Ultralytics/Arial.ttf").touch()
    environment = os.environ | {
        "PYTHONPATH": str(folder),
        "YOLO_OFFLINE": "1",
        "YOLO_CONFIG_DIR": str(home),
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
        "PADDLE_PDX_CACHE_HOME": str(home),
    }

    def read(format, path):
        command = [sys.executable, HERE / "own_readers.py", format, path]
        return json.loads(
            subprocess.check_output(command, env=environment, cwd=home).splitlines()[-1]
        )

    return read


@pytest.fixture(scope="module")
def labels(learnt, tmp_path_factory):
    paths = farread.export(learnt.run, tmp_path_factory.mktemp("xml"))
    return {path.stem: read_xml(path) for path in paths}


def words(objects):
    return [(text, quad) for _, text, quad in objects if text != IGNORE]


def test_datumaro_reads_every_box_of_the_cvat_export_in_its_frame(
    learnt, labels, read_with, tmp_path
):
    shapes = read_with("cvat", farread.export(learnt.run, tmp_path, format="cvat")[0])
    theirs = sorted((frame + 1, text or IGNORE, points) for frame, text, points in shapes)
    ours = sorted(
        (number, text, quad.ravel().tolist())
        for number, objects in labels["street_0"].items()
        for _, text, quad in objects
    )
    assert len(theirs) > 200
    assert [one[:2] for one in theirs] == [one[:2] for one in ours]
    assert np.sort([one[2] for one in theirs], 0) == pytest.approx(
        np.sort([one[2] for one in ours], 0), abs=0.06
    )


def test_ultralytics_loads_every_oriented_box_with_held_out_clips_apart(
    learnt, labels, read_with, tmp_path
):
    splits = read_with("yolo", *farread.export(learnt.run, tmp_path, format="yolo"))
    assert sum(map(len, splits.values())) == len(list(tmp_path.glob("images/*"))) > 40
    train, val = ({stem.rpartition("_")[0] for stem in splits[name]} for name in ("train", "val"))
    assert len(train) == len(val) == len(train | val) / 2 == 2
    for stem, quads in (splits["train"] | splits["val"]).items():
        name, _, number = stem.rpartition("_")
        ours = np.clip([quad for _, quad in words(labels[name][int(number)])], 0, (640, 352))
        assert np.array(quads) == pytest.approx(ours, abs=0.06)


def test_paddlex_accepts_both_data_sets(learnt, read_with, tmp_path):
    det, rec = read_with("paddleocr", *farread.export(learnt.run, tmp_path, format="paddleocr"))
    for checked, kind in ((det, "det"), (rec, "rec")):
        counts = checked["train_samples"], checked["val_samples"]
        assert min(counts) > 15
        assert sum(counts) == len(list(tmp_path.glob(f"{kind}/images/*")))


def test_pycocotools_reads_words_and_takes_ignore_regions_for_crowds(learnt, labels, tmp_path):
    coco = COCO(*farread.export(learnt.run, tmp_path, format="coco"))
    assert coco.getAnnIds(iscrowd=True)
    for picture in coco.imgs.values():
        objects = labels[picture["file_name"].split("/")[0]][picture["frame"]]
        found = coco.loadAnns(coco.getAnnIds(picture["id"], iscrowd=False))
        assert [one["text"] for one in found] == [text for text, _ in words(objects)]
        assert len(coco.imgToAnns[picture["id"]]) == len(objects)
    assert coco.annToMask(found[0]).sum() == pytest.approx(found[0]["area"], rel=0.2)
