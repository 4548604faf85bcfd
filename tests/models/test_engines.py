import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from support import PP_OCR_DETECTOR, PP_OCR_READER

import farread
from farread import hardware
from farread.geometry.quads import grow, ious, rectify, stack
from farread.models.detector import OnnxDetector, find_boxes
from farread.models.engines.choice import open_network
from farread.models.engines.onnx_runtime import OnnxRuntime
from farread.models.engines.protocol import IN_BULK, ON_VIDEO
from farread.models.reader import OnnxReader
from farread.models.settings import RAPIDOCR
from farread.rendering.street import Street


@pytest.fixture(scope="module")
def frame():
    return list(Street(7, frame_count=45).frames())[35]


@pytest.fixture
def no_cuda(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    hardware.note_no_cuda.cache_clear()


def test_the_chosen_engine_gives_what_onnx_runtime_does(frame):
    model, batch = PP_OCR_DETECTOR.read_bytes(), RAPIDOCR.apply(frame[0])[None]
    expected = OnnxRuntime(model)(batch)
    assert np.abs(open_network(model, IN_BULK)(batch) - expected).max() < 1e-3
    sure = stack(one.quad for one in find_boxes(expected[0, 0], 0.7))
    rough = stack(one.quad for one in OnnxDetector(model, ON_VIDEO).detect(frame[0], 0.5))
    assert ious(sure, rough).max(1).min() > 0.7


def test_strips_read_the_same_in_a_gpus_padded_batches(frame):
    image, truth = frame
    tall = sorted(truth.labels, key=lambda one: -np.ptp(one.quad[:, 1]))[:3]
    crops = [rectify(image, grow(one.quad, 2)) for one in tall] * 3
    reader = OnnxReader(PP_OCR_READER.read_bytes())
    singly = [one.text for one in reader.read(crops)]
    reader._network.is_on_gpu = True
    assert [one.text for one in reader.read(crops)] == singly
    assert all(singly)


def test_running_a_model_loads_no_telemetry():
    script = "import sys, farread; farread.load('builtin'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "farread.models.engines.open_vino" in modules
    assert not [name for name in modules if name.startswith(("openvino_tele", "openvino.tools"))]


@pytest.mark.usefixtures("no_cuda")
def test_a_gpu_that_was_asked_for_is_never_replaced_by_the_cpu(monkeypatch):
    monkeypatch.setenv("FARREAD_DEVICE", "cuda")
    with pytest.raises(farread.InputError, match="is cuda, but onnxruntime-gpu is not installed"):
        farread.load("builtin")


@pytest.mark.usefixtures("no_cuda")
def test_a_gpu_that_cannot_be_used_is_mentioned_once(monkeypatch, caplog):
    monkeypatch.setattr(hardware, "_has_gpu", lambda: True)
    farread.load("builtin")
    assert caplog.text.count("this machine has a GPU, but") == 1


def test_lanes_keep_the_order_and_read_only_a_little_ahead(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    items = iter(range(100))
    squares = hardware.in_lanes(lambda n: n * n, items)
    assert [next(squares) for _ in range(5)] == [0, 1, 4, 9, 16]
    assert next(items) <= 9


def test_many_lanes_can_make_their_first_calls_at_once():
    script = """if True:
        import sys, numpy
        from farread.hardware import in_lanes
        from farread.models.engines.protocol import IN_BULK
        from farread.models.pair import find_pair
        sys.setswitchinterval(1e-6)
        spot = find_pair("builtin", None).spotter(IN_BULK)
        print(len(list(in_lanes(spot, [numpy.zeros((32, 32, 3), "uint8")] * 8))))
    """
    command, env = [sys.executable, "-c", script], os.environ | {"OMP_NUM_THREADS": "4"}
    assert subprocess.check_output(command, env=env, timeout=60).strip() == b"8"
