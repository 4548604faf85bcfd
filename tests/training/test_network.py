from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from support import PP_OCR_DETECTOR

import farread
from farread.models.runtime import Network
from farread.models.settings import RAPIDOCR
from farread.rendering.street import Street
from farread.training.graph import UnsupportedGraphError
from farread.training.network import TrainableDetector

BUILTIN = Path(farread.__file__).parent / "models/builtin/detector.onnx"
both_teachers = pytest.mark.parametrize(
    "path", [PP_OCR_DETECTOR, BUILTIN], ids=["pp-ocr", "builtin"]
)


@pytest.fixture(scope="module")
def inputs():
    image, _ = list(Street(5, frame_count=30).frames())[15]
    return RAPIDOCR.apply(image)[None]


@both_teachers
def test_torch_computes_what_the_onnx_file_does_and_reaches_every_weight(path, inputs):
    network = TrainableDetector(path.read_bytes())
    chances = network(torch.from_numpy(inputs)).sigmoid()
    assert chances.max() > 0.9
    assert np.abs(chances.detach().numpy() - Network(path.read_bytes())(inputs)).max() < 1e-3
    chances.sum().backward()
    assert all(weight.grad is not None for weight in network.weights)


@both_teachers
def test_an_export_is_the_teachers_graph_with_new_weights_and_shifted_logits(path, inputs):
    network = TrainableDetector(path.read_bytes())
    with torch.no_grad():
        for weight in network.weights:
            weight *= 1.01
        expected = (network(torch.from_numpy(inputs)) + 1.5).sigmoid().numpy()
    weights = {
        name: w.detach().numpy() for name, w in zip(network.names, network.weights, strict=True)
    }
    exported = network.export(weights, shift=1.5)
    assert np.abs(Network(exported)(inputs) - expected).max() < 1e-3
    student, teacher = onnx.load_from_string(exported), onnx.load(path)
    for part in ("node", "input", "output"):
        assert getattr(student.graph, part) == getattr(teacher.graph, part)
    assert student.opset_import == teacher.opset_import


def test_an_unknown_operator_is_named():
    model = onnx.load(BUILTIN)
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Softplus"
    with pytest.raises(UnsupportedGraphError, match="Softplus"):
        TrainableDetector(model.SerializeToString())


def test_a_graph_that_torch_would_compute_differently_is_refused():
    model = onnx.load(BUILTIN)
    resize = next(node for node in model.graph.node if node.op_type == "Resize")
    next(a for a in resize.attribute if a.name == "nearest_mode").s = b"ceil"
    with pytest.raises(UnsupportedGraphError, match="does not reproduce"):
        TrainableDetector(model.SerializeToString())
