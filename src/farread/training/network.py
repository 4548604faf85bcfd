"""The teacher's own detector as a torch module, and the way back to ONNX."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from farread.arrays import Floats
from farread.models.runtime import Network
from farread.training.graph import UnsupportedGraphError, read_graph, with_weights
from farread.training.operators import OPERATORS

MAX_DIFFERENCE = 2e-3
"""Between the probabilities from torch and from ONNX Runtime."""


class TrainableDetector(nn.Module):
    """Gives kernel logits. Raises `UnsupportedGraphError` if it can't match the ONNX model."""

    def __init__(self, model: bytes) -> None:
        super().__init__()
        self._model, self._graph = model, read_graph(model)
        if unknown := {step.operator for step in self._graph.steps} - OPERATORS.keys():
            raise UnsupportedGraphError(f"it uses the operators {', '.join(sorted(unknown))}")
        self._constants = {name: torch.tensor(a) for name, a in self._graph.constants.items()}
        self.names = self._graph.weight_names
        self.weights = nn.ParameterList(self._constants.pop(name) for name in self.names)
        try:
            self._check_against(model, dict(zip(self.names, self.weights, strict=True)))
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise UnsupportedGraphError("torch does not reproduce its output") from error

    def forward(self, images: Tensor) -> Tensor:
        return self._run(images, dict(zip(self.names, self.weights, strict=True)))

    def export(self, weights: Mapping[str, Floats], shift: float = 0) -> bytes:
        """The teacher's file with these weights and `shift` added to the logits, checked."""
        bias = self._graph.output_bias
        shifted = {**weights, bias: weights[bias] + np.float32(shift)}
        model = with_weights(self._model, shifted)
        self._check_against(model, {name: torch.tensor(a) for name, a in shifted.items()})
        return model

    def _run(self, images: Tensor, weights: Mapping[str, Tensor]) -> Tensor:
        values = {name: constant.to(images.device) for name, constant in self._constants.items()}
        values |= {**weights, self._graph.input: images}
        for step in self._graph.steps:
            inputs = [values[name] if name else None for name in step.inputs]
            values[step.output] = OPERATORS[step.operator](*inputs, **step.attributes)
        return values[self._graph.steps[-1].output]

    def _check_against(self, model: bytes, weights: Mapping[str, Tensor]) -> None:
        """On noise, with the logits shifted to around zero: a blank map would hide any fault."""
        probe = np.random.default_rng(0).uniform(-1, 1, (1, 3, 96, 128)).astype(np.float32)
        with torch.no_grad():
            logits = self._run(torch.from_numpy(probe), weights)
        bias, middle = self._graph.output_bias, logits.median()
        centred = with_weights(model, {bias: (weights[bias] - middle).detach().numpy()})
        chances = Network(centred, cpu_only=True)(probe)
        difference = np.abs(chances - (logits - middle).sigmoid().numpy()).max()
        if not difference <= MAX_DIFFERENCE:
            raise RuntimeError(f"the ONNX detector differs from the torch one by {difference:.4f}")
