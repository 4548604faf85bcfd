"""A PP-OCR style reader in training."""

import itertools
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn.functional import ctc_loss, kl_div

from farread.arrays import Floats
from farread.device import best_device
from farread.models.engines.onnx_runtime import OnnxRuntime
from farread.models.reader import STUDENT_KEY, classes_of, strip_height_px
from farread.models.settings import RAPIDOCR
from farread.recipe import Training
from farread.sampling.scenes import Scene
from farread.training.network import TrainableNetwork
from farread.training.strips import Strips

HEAD = ("AveragePool", "MatMul", "Reshape", "Transpose")
"""From the first of these on, weights know the letters. They stay, and so the alphabet does."""

EARLY_SHARE = 0.4
"""Only these first layers learn: they undo blur in any script. All of them gain no more, and
lose twice as much of small Chinese text."""

KEEPING = 3
"""The weight of staying as the teacher is, on strips that have no text."""

GROUP = 4
"""So many batches are drawn together and sorted by width, which saves most of the padding."""

WIDTH_STEP_PX, MAX_WIDTH_PX = 32, 320


class ReaderPupil:
    def __init__(self, teacher: bytes, scenes: Sequence[Scene], settings: Training) -> None:
        self._network, self._settings = TrainableNetwork(teacher, best_device()), settings
        names = self._network.graph.weight_names(before=HEAD)
        self.weights = self._network.learn(names[: round(EARLY_SHARE * len(names))])
        self._teacher = TrainableNetwork(teacher, best_device())
        onnx_network = OnnxRuntime(teacher)
        self._classes = {letter: n for n, letter in enumerate(classes_of(onnx_network))}
        self._height_px, self._strips = strip_height_px(onnx_network), Strips(scenes, self._classes)

    def __getitem__(self, step: int) -> tuple[Floats, Floats]:
        """Inputs (strips, 3, height, width), and their letters' classes, padded with zeros."""
        rng, count = np.random.default_rng((self._settings.seed, step)), self._settings.batch_size
        drawn = [self._strips.draw(rng) for _ in range(count * GROUP)]
        drawn.sort(key=lambda pair: pair[0].shape[1] / len(pair[0]))
        crops, texts = zip(*drawn[step % GROUP * count :][:count], strict=True)
        widths = [
            int(np.clip(self._height_px * c.shape[1] / len(c), 1, MAX_WIDTH_PX)) for c in crops
        ]
        width = (max(widths) // WIDTH_STEP_PX + 1) * WIDTH_STEP_PX
        inputs = np.zeros((count, 3, self._height_px, width), np.float32)
        for strip, crop, own in zip(inputs, crops, widths, strict=True):
            strip[..., :own] = RAPIDOCR.apply(cv2.resize(crop, (own, self._height_px)))
        classes = itertools.zip_longest(*(map(self._classes.get, t) for t in texts), fillvalue=0)
        return inputs, np.array([*classes, [0] * count], np.float32).T.copy()

    def loss(self, batch: Sequence[Tensor]) -> Tensor:
        inputs, classes = batch[0], batch[1].long()
        chances, lengths = self._network(inputs).float().log_softmax(-1), classes.count_nonzero(1)
        steps = torch.full_like(lengths, chances.shape[1])
        misread = ctc_loss(chances.transpose(0, 1), classes, steps, lengths, 0, "none", True)
        total = misread[lengths > 0].sum()
        if (has_no_text := lengths == 0).any():
            kept = self._teacher(inputs[has_no_text]).float().log_softmax(-1)
            total += KEEPING * kl_div(chances[has_no_text], kept, reduction="sum", log_target=True)
        return total / len(inputs)

    def export(self, weights: Mapping[str, Floats]) -> bytes:
        model = onnx.load_from_string(self._network.export(weights))
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        onnx.helper.set_model_props(model, metadata | {STUDENT_KEY: "true"})
        return bytes(model.SerializeToString())
