"""The teacher's own ONNX graph run in torch, and the way back to ONNX."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from farread.arrays import Floats
from farread.models.engines.onnx_runtime import OnnxRuntime
from farread.models.reader import strip_height_px
from farread.training.graph import UnsupportedGraphError, read_graph, with_weights
from farread.training.operators import OPERATORS

CPU = torch.device("cpu")

MAX_DIFFERENCE = 2e-3
"""Between the probabilities from torch and from ONNX Runtime."""


class TrainableNetwork:
    """Gives logits. Raises `UnsupportedGraphError` if it can't match the ONNX model."""

    def __init__(self, model: bytes, device: torch.device = CPU) -> None:
        self._model, self.graph = model, read_graph(model)
        if unknown := {step.operator for step in self.graph.steps} - OPERATORS.keys():
            raise UnsupportedGraphError(f"it uses the operators {', '.join(sorted(unknown))}")
        try:
            self._check({})
        except (IndexError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise UnsupportedGraphError("torch does not reproduce its output") from error
        # Shapes stay on the CPU, where reading them does not wait for the GPU.
        shapes = {name for s in self.graph.steps if s.operator == "Resize" for name in s.inputs}
        self._constants = {
            name: torch.tensor(a, device=CPU if name in shapes or a.dtype.kind == "i" else device)
            for name, a in self.graph.constants.items()
        }

    def __call__(self, images: Tensor) -> Tensor:
        return self._run(images.contiguous(memory_format=torch.channels_last), self._constants)

    def learn(self, names: list[str]) -> dict[str, Tensor]:
        """These weights, which from now on get gradients."""
        return {name: self._constants[name].requires_grad_() for name in names}

    def export(self, weights: Mapping[str, Floats]) -> bytes:
        """The teacher's file with these weights, checked against torch."""
        self._check(weights)
        return with_weights(self._model, weights)

    def _run(self, images: Tensor, constants: Mapping[str, Tensor]) -> Tensor:
        values = {**constants, self.graph.input: images}
        for step in self.graph.steps:
            inputs = [values[name] if name else None for name in step.inputs]
            values[step.output] = OPERATORS[step.operator](*inputs, **step.attributes)
        return values[self.graph.steps[-1].output]

    def _check(self, weights: Mapping[str, Floats]) -> None:
        """On noise. A detector's logits are centred on zero, since a blank map hides any fault."""
        arrays, is_reader = {**self.graph.constants, **weights}, self.graph.gives_letters
        height = strip_height_px(OnnxRuntime(self._model)) if is_reader else 96
        probe = np.random.default_rng(0).uniform(-1, 1, (1, 3, height, 128)).astype(np.float32)
        logits = self._run(torch.from_numpy(probe), {n: torch.tensor(a) for n, a in arrays.items()})
        if is_reader:
            ours = logits.softmax(-1)
        else:
            bias, middle = self.graph.output_bias, logits.median()
            weights = {**weights, bias: arrays[bias] - middle.numpy()}
            ours = (logits - middle).sigmoid()
        theirs = OnnxRuntime(with_weights(self._model, weights))(probe)
        if not (difference := np.abs(theirs - ours.numpy()).max()) <= MAX_DIFFERENCE:
            raise RuntimeError(f"the ONNX model differs from the torch one by {difference:.4f}")
