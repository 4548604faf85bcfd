from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from support import PP_OCR

import farread
from farread.models.engines.onnx_runtime import OnnxRuntime
from farread.models.pair import find_pair
from farread.models.settings import RAPIDOCR
from farread.rendering.street import Street
from farread.training.graph import UnsupportedGraphError, shifted
from farread.training.network import TrainableNetwork

BUILTIN = Path(farread.__file__).parent / "models/builtin/detector.onnx"
both_teachers = pytest.mark.parametrize(
    "teacher", [str(PP_OCR), "builtin"], ids=["pp-ocr", "builtin"]
)


@pytest.fixture(scope="module")
def inputs():
    image, _ = list(Street(5, frame_count=30).frames())[15]
    return RAPIDOCR.apply(image)[None]


@both_teachers
@pytest.mark.parametrize("role", ["detector", "reader"])
def test_torch_computes_what_the_onnx_file_does_and_reaches_every_weight(teacher, role, inputs):
    model = getattr(find_pair(teacher, None), role)
    network, inputs = (
        TrainableNetwork(model),
        inputs if role == "detector" else inputs[:, :, 150:198].copy(),
    )
    weights, logits = network.learn(network.graph.weight_names()), network(torch.from_numpy(inputs))
    chances = logits.sigmoid() if role == "detector" else logits.softmax(-1)
    assert chances.max() > 0.9
    assert np.abs(chances.detach().numpy() - OnnxRuntime(model)(inputs)).max() < 1e-3
    logits.sum().backward()
    assert all(weight.grad is not None for weight in weights.values())


@both_teachers
def test_an_export_is_the_teachers_graph_with_new_weights_and_shifted_logits(teacher, inputs):
    network = TrainableNetwork(model := find_pair(teacher, None).detector)
    weights = network.learn(network.graph.weight_names())
    with torch.no_grad():
        for weight in weights.values():
            weight *= 1.01
        expected = (network(torch.from_numpy(inputs)) + 1.5).sigmoid().numpy()
    exported = network.export({name: w.detach().numpy() for name, w in weights.items()})
    exported = shifted(exported, 1.5)
    assert np.abs(OnnxRuntime(exported)(inputs) - expected).max() < 1e-3
    student, original = onnx.load_from_string(exported), onnx.load_from_string(model)
    for part in ("node", "input", "output"):
        assert getattr(student.graph, part) == getattr(original.graph, part)
    assert student.opset_import == original.opset_import


def test_an_unknown_operator_is_named():
    model = onnx.load(BUILTIN)
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Softplus"
    with pytest.raises(UnsupportedGraphError, match="Softplus"):
        TrainableNetwork(model.SerializeToString())


def test_a_graph_that_torch_would_compute_differently_is_refused():
    model = onnx.load(BUILTIN)
    resize = next(node for node in model.graph.node if node.op_type == "Resize")
    next(a for a in resize.attribute if a.name == "nearest_mode").s = b"ceil"
    with pytest.raises(UnsupportedGraphError, match="does not reproduce"):
        TrainableNetwork(model.SerializeToString())
