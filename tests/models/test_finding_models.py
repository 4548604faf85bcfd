import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import onnx
import pytest
import yaml
from support import PP_OCR, PP_OCR_DETECTOR, PP_OCR_READER, read_xml, run_farread

from farread.errors import InputError
from farread.models.hub import DEFAULT_DETECTOR, DEFAULT_READER, PINNED_REVISIONS
from farread.models.pair import find_pair


@pytest.fixture(scope="module")
def hub_layout():
    """The two repositories as the hub lays them out: the alphabet is in the YAML alone."""
    reader = onnx.load(PP_OCR_READER)
    letters = reader.metadata_props.pop().value.splitlines()
    config = yaml.safe_dump({"PostProcess": {"character_dict": letters}}, allow_unicode=True)
    return {
        DEFAULT_DETECTOR: {
            "inference.onnx": PP_OCR_DETECTOR.read_bytes(),
            "inference.yml": b"Global: {}",
        },
        DEFAULT_READER: {
            "inference.onnx": reader.SerializeToString(),
            "inference.yml": config.encode(),
        },
    }


@pytest.fixture
def hub(hub_layout, tmp_path):
    """A stand-in hub on loopback that has only the pinned revisions. Gives files, environment."""
    files = {
        f"/{name}/resolve/{PINNED_REVISIONS[name]}/{file}": content
        for name, repository in hub_layout.items()
        for file, content in repository.items()
    }

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = files.get(self.path, b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            if content:
                self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
                self.send_header("X-Repo-Commit", self.path.split("/")[4])
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(files.get(self.path, b""))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HF_")
        }
        address = f"http://127.0.0.1:{server.server_port}"
        yield files, environment | {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "cache")}
        server.shutdown()


@pytest.fixture
def picture(tmp_path):
    image = np.full((96, 320, 3), 255, np.uint8)
    cv2.putText(image, "Gate 10", (40, 60), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (0, 0, 0), 2)
    cv2.imwrite(tmp_path / "sign.png", image)
    return tmp_path / "sign.png"


def test_the_default_teacher_comes_from_the_hub_at_its_pinned_revision_then_from_the_cache(
    hub, picture, tmp_path
):
    files, environment = hub
    for out in (tmp_path / "online", tmp_path / "cached"):
        done = run_farread("detect", picture, "--out", out, env=environment)
        assert done.returncode == 0, done.stderr
        assert [text for _, text, _ in read_xml(out / "sign.xml")[1]] == ["Gate 10"]
        files.clear()


def test_a_failed_download_says_how_to_do_without_the_hub(hub, picture, tmp_path):
    files, environment = hub
    files.clear()
    done = run_farread("detect", picture, "--out", tmp_path / "out", env=environment)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert all(word in line for word in (DEFAULT_DETECTOR, "folder", "builtin"))


def test_a_folder_of_the_two_hub_downloads_is_a_teacher_whose_reader_carries_its_alphabet(
    hub_layout, tmp_path
):
    for name, repository in hub_layout.items():
        (folder := tmp_path / name.split("/")[1]).mkdir()
        for file, content in repository.items():
            (folder / file).write_bytes(content)
    ours, theirs = (
        onnx.load_from_string(find_pair(str(tmp_path), None).reader),
        onnx.load(PP_OCR_READER),
    )
    assert ours.metadata_props[0].value.splitlines() == theirs.metadata_props[0].value.splitlines()


def test_a_named_reader_replaces_the_folders():
    assert find_pair("builtin", str(PP_OCR_READER)).reader == PP_OCR_READER.read_bytes()


@pytest.mark.parametrize(
    ("detector", "reader", "message"),
    [
        (
            PP_OCR_READER,
            "builtin",
            "rec_small.onnx: this is a text reader, not a PP-OCR style detector",
        ),
        (
            "builtin",
            PP_OCR_DETECTOR,
            "det_small.onnx: this is a text detector, not a PP-OCR style reader",
        ),
        (PP_OCR / "ch_ppocr_mobile_v2.0_cls_mobile.onnx", "builtin", "some other model"),
        (__file__, "builtin", "not a whole ONNX model"),
        ("models/missing.onnx", "builtin", "no such model file or folder"),
    ],
)
def test_a_wrong_model_is_named_with_the_cause(detector, reader, message):
    with pytest.raises(InputError, match=message):
        find_pair(str(detector), str(reader))


def test_a_reader_without_an_alphabet_is_refused(hub_layout, tmp_path):
    (tmp_path / "reader.onnx").write_bytes(hub_layout[DEFAULT_READER]["inference.onnx"])
    with pytest.raises(InputError, match="has no alphabet"):
        find_pair("builtin", str(tmp_path / "reader.onnx"))


def test_a_folder_with_two_detectors_is_not_guessed_at(tmp_path):
    for name in ("old.onnx", "new.onnx"):
        shutil.copy(PP_OCR_DETECTOR, tmp_path / name)
    with pytest.raises(InputError, match="several detectors"):
        find_pair(str(tmp_path), "builtin")
