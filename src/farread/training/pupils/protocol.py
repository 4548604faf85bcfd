"""What the training loop asks of a model."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from torch import Tensor

from farread.arrays import Floats


class Pupil(Protocol):
    """A model in training, with the examples that it learns from."""

    weights: dict[str, Tensor]
    """Those that are learnt, on the device. They start as the teacher's."""

    def __getitem__(self, step: int) -> Sequence[Floats]:
        """A step's batch. It depends on nothing else that changes, so training resumes exactly."""

    def loss(self, batch: Sequence[Tensor]) -> Tensor: ...

    def export(self, weights: Mapping[str, Floats]) -> bytes:
        """The teacher's model with these weights."""
