"""A PP-OCR style detector in training."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor

from farread.arrays import Floats
from farread.device import best_device
from farread.models.settings import PADDLEOCR, RAPIDOCR
from farread.recipe import Training
from farread.sampling.scenes import Scene
from farread.training.loss import kernel_loss
from farread.training.network import TrainableNetwork
from farread.training.sheets import SHEET_SIZE, Sheets
from farread.training.targets import box_to_teach, draw_targets

PADDLEOCR_EVERY = 4
"""A drop-in student must work under PaddleOCR's input scaling too, so some sheets have it."""


class DetectorPupil:
    def __init__(self, teacher: bytes, scenes: Sequence[Scene], settings: Training) -> None:
        self._network = TrainableNetwork(teacher, best_device())
        self._sheets = Sheets(scenes, settings)
        graph = self._network.graph
        encoder = graph.weight_names(before=["Resize"]) if settings.freeze_encoder else []
        self.weights = self._network.learn([n for n in graph.weight_names() if n not in encoder])

    def __getitem__(self, step: int) -> tuple[Floats, Floats]:
        """Inputs (sheets, 3, height, width), and kernel maps and loss weights (sheets, 2, ...)."""
        sheets = self._sheets.batch(step)
        inputs, targets = [], np.empty((len(sheets), 2, *SHEET_SIZE[::-1]), np.float32)
        for number, sheet in enumerate(sheets):
            scaling = RAPIDOCR if (step + number) % PADDLEOCR_EVERY else PADDLEOCR
            inputs.append(scaling.apply(sheet.image))
            for left, top, tile in sheet.tiles:
                height, width = tile.image.shape[:2]
                boxes = list(map(box_to_teach, tile.words))
                maps = draw_targets((width, height), boxes, tile.ignored, tile.is_rendered)
                targets[number, :, top : top + height, left : left + width] = maps
        return np.stack(inputs), targets

    def loss(self, batch: Sequence[Tensor]) -> Tensor:
        inputs, targets = batch
        return kernel_loss(self._network(inputs).float(), targets[:, :1], targets[:, 1:])

    def export(self, weights: Mapping[str, Floats]) -> bytes:
        return self._network.export(weights)
