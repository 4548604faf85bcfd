import subprocess
import sys

import cv2
import pytest
from support import PP_OCR_READER, read_xml, run_farread

from farread.rendering.street import Street


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "missing.mp4", "--out", "run"], "missing.mp4: no such file"),
        (["learn", "two\nlines.mp4", "--out", "run"], "two\\nlines.mp4: no such file"),
        (["learn", "notes.mp4", "empty.mp4", "--out", "run"], "notes.mp4: the file is not a video"),
        (["detect", "empty.mp4", "--out", "run"], "empty.mp4: the file is empty"),
        (["label", "good.mp4", "--out", "run", "--mask", "bonnet"], "bonnet: a mask is a strip"),
        (["label", "good.mp4", "--out", "run", "--mask", "0,400,640,500"], "the mask misses"),
        (["correct", "nothing", "--undo"], "nothing: not a run folder"),
        (["label", "empty.mp4", "--out", "run"], "empty.mp4: the file is empty"),
        (["label", "nothing", "--out", "run"], "nothing: the folder holds no videos"),
        (["label", "good.mp4", "--out", "notes.mp4"], "notes.mp4: a file is there"),
        (
            ["label", "good.mp4", "--out", "run", "--teacher", PP_OCR_READER],
            "this is a text reader",
        ),
        (["label", "good.mp4", "--out", "run", "--recipe", "quick"], "quick: no such recipe"),
        (["learn", "good.mp4", "--out", "run", "--deploy-size", "9"], "at least 128 pixels"),
        (["evaluate", "detection", "a.xml", "b.xml", "--plot", "a.doc"], "a.doc: a plot's name"),
        (["train", "nothing"], "nothing: not a run folder"),
        (["detect", "good.mp4", "--out", "run", "--scale", "0"], "the scale must be above 0"),
        (["export", "run", "--out", "xml", "--format", "pdf"], "invalid choice"),
        (["learn", "good.mp4"], "required: --out"),
    ],
)
def test_a_users_mistake_gets_exit_2_and_one_line_and_leaves_nothing(
    streets, tmp_path, arguments, message
):
    (tmp_path / "good.mp4").symlink_to(next(iter(streets)))
    (tmp_path / "notes.mp4").write_text("Shopping list: eggs")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "nothing").mkdir()
    done = run_farread(*arguments, cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert message in line
    assert not (tmp_path / "run").exists()


def test_detect_writes_one_file_an_input_and_keeps_namesakes_apart(streets, tmp_path):
    frames = list(Street(3, frame_count=30).frames())
    for folder, (image, _) in (("front", frames[14]), ("rear", frames[0])):
        (tmp_path / folder).mkdir()
        cv2.imwrite(tmp_path / folder / "a.png", image)
    inputs = ("front/a.png", "rear/a.png", next(iter(streets)))
    done = run_farread("detect", *inputs, "--model", "builtin", "--out", "found", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert list(read_xml(tmp_path / "found/street_0.xml")) == list(range(1, 46))
    assert list(read_xml(tmp_path / "found/rear/a.xml")) == [1]
    read = {text for _, text, _ in read_xml(tmp_path / "found/front/a.xml")[1]}
    assert read & {label.text for label in frames[14][1].labels}


@pytest.mark.parametrize("words", [("learn", "--help"), ("status", "--wait")])
def test_help_and_the_client_load_no_heavy_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "farread", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"torch", "numpy", "cv2", "onnxruntime"}
