"""Reading a model's ONNX graph into steps that are quick to train, and writing weights back."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import onnx
from onnx import numpy_helper

from farread.arrays import Floats

_CONVOLUTIONS = ("Conv", "ConvTranspose")
_WEIGHT_SLOTS = {
    **dict.fromkeys((*_CONVOLUTIONS, "BatchNormalization"), slice(1, 3)),
    **dict.fromkeys(("Add", "Mul"), slice(0, 2)),
}


class UnsupportedGraphError(Exception):
    pass


@dataclass(frozen=True)
class Step:
    operator: str
    inputs: tuple[str, ...]
    output: str
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Graph:
    input: str
    steps: tuple[Step, ...]
    """The last one gives the logits: the model's closing Sigmoid or Softmax is left out."""
    constants: dict[str, Floats]
    gives_letters: bool
    """Whether it closes with a Softmax, as a reader does."""

    def weight_names(self, before: Collection[str] = ()) -> list[str]:
        """The constants that can be learnt, up to the first step with an operator in `before`."""
        steps = itertools.takewhile(lambda step: step.operator not in before, self.steps)
        slots = (step.inputs[_WEIGHT_SLOTS.get(step.operator, slice(0))] for step in steps)
        names = dict.fromkeys(name for slot in slots for name in slot if name in self.constants)
        return [name for name in names if self.constants[name].ndim]  # scalars belong to formulas

    @property
    def output_bias(self) -> str:
        """The constant that is added to every logit of a detector."""
        last = self.steps[-1]
        if last.operator not in _CONVOLUTIONS or not self.constants.keys() & last.inputs[2:]:
            raise UnsupportedGraphError("it does not end in a convolution with a bias")
        return last.inputs[2]


def read_graph(model: bytes) -> Graph:
    proto = onnx.load_from_string(model).graph
    constants = {name: numpy_helper.to_array(t) for name, t in _constant_tensors(proto).items()}
    aliases: dict[str, str] = {}
    steps = []
    for node in proto.node:
        inputs = tuple(aliases.get(name, name) for name in node.input)
        if node.op_type == "Identity":
            aliases[node.output[0]] = inputs[0]
        elif node.op_type != "Constant":
            attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
            steps.append(Step(node.op_type, inputs, node.output[0], attributes))
    *body, closing = _fused(steps, constants)
    if not body or closing.operator not in ("Sigmoid", "Softmax"):
        raise UnsupportedGraphError("it does not end in a Sigmoid or a Softmax")
    (source,) = (entry.name for entry in proto.input if entry.name not in constants)
    return Graph(source, tuple(body), constants, closing.operator == "Softmax")


def with_weights(model: bytes, weights: Mapping[str, Floats]) -> bytes:
    """The same graph, opset and tensor names, with new values for some constants."""
    proto = onnx.load_from_string(model)
    tensors = _constant_tensors(proto.graph)
    for name, values in weights.items():
        tensors[name].CopyFrom(numpy_helper.from_array(values, tensors[name].name))
    return bytes(proto.SerializeToString())


def shifted(detector: bytes, shift: float) -> bytes:
    """The same detector with `shift` added to its logits, through its last bias."""
    graph = read_graph(detector)
    return with_weights(detector, {graph.output_bias: graph.constants[graph.output_bias] + shift})


def _constant_tensors(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    nodes = {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
    return {tensor.name: tensor for tensor in graph.initializer} | nodes


def _fused(steps: list[Step], constants: dict[str, Floats]) -> list[Step]:
    """Paddle's exporter spells out biases and GELUs. As one step each, they train twice as fast."""
    uses = Counter(name for step in steps for name in step.inputs)
    done: list[Step] = []
    for step in steps:
        done.append(step)
        if _is_bias(done[-2:], constants) and uses[done[-2].output] == 1:
            conv = done[-2]
            done[-2:] = [replace(conv, inputs=(*conv.inputs, step.inputs[1]), output=step.output)]
        elif _is_gelu(done[-5:], constants) and all(uses[s.output] == 1 for s in done[-5:-1]):
            done[-5:] = [Step("Gelu", done[-5].inputs[:1], step.output, {})]
    return done


def _is_bias(steps: list[Step], constants: dict[str, Floats]) -> bool:
    match steps:
        case [Step(operator, (_, _), output), Step("Add", (x, bias))] if bias in constants:
            return operator in _CONVOLUTIONS and x == output and constants[bias].shape[2:] == (1, 1)
    return False


def _is_gelu(steps: list[Step], constants: dict[str, Floats]) -> bool:
    """Whether the steps compute `x * (erf(x / √2) + 1) * 0.5`."""
    if [step.operator for step in steps] != ["Div", "Erf", "Add", "Mul", "Mul"]:
        return False
    divide, erf, add, multiply, halve = steps
    wiring = (erf.inputs[0], add.inputs[0], *multiply.inputs, halve.inputs[0])
    numbers = ((divide, math.sqrt(2)), (add, 1), (halve, 0.5))
    return wiring == (
        divide.output,
        erf.output,
        divide.inputs[0],
        add.output,
        multiply.output,
    ) and all(
        step.inputs[1] in constants and abs(constants[step.inputs[1]] - number).max() < 1e-5
        for step, number in numbers
    )
