"""A PP-OCR style detector in training."""

import itertools
from collections.abc import Mapping, Sequence
from functools import lru_cache

import cv2
import numpy as np
from torch import Tensor

from farread.arrays import Floats, Image
from farread.device import best_device
from farread.models.settings import PADDLEOCR, RAPIDOCR
from farread.recipe import Training
from farread.sampling.scenes import Scene
from farread.training.loss import kernel_loss
from farread.training.network import TrainableNetwork
from farread.training.sheets import SHEET_SIZE, Sheets
from farread.training.targets import box_to_teach, draw_targets
from farread.training.wear import relight

PADDLEOCR_EVERY = 4
"""A drop-in student must work under PaddleOCR's input scaling too, so some sheets have it."""

ECHO_STEPS = 24
"""Each batch comes again so much later, mirrored and relit, which halves the cost of making them.
Most numbers of makers divide it, so that the one that made a batch gets its echo."""


class DetectorPupil:
    def __init__(self, teacher: bytes, scenes: Sequence[Scene], settings: Training) -> None:
        self._network = TrainableNetwork(teacher, best_device())
        self._sheets, self._echoes = Sheets(scenes, settings), settings.pictures == "mixed"
        self._drawn = lru_cache(ECHO_STEPS)(self._draw)
        graph = self._network.graph
        encoder = graph.weight_names(before=["Resize"]) if settings.freeze_encoder else []
        self.weights = self._network.learn([n for n in graph.weight_names() if n not in encoder])

    def __getitem__(self, step: int) -> tuple[Floats, Floats]:
        """Inputs (sheets, 3, height, width), and kernel maps and loss weights (sheets, 2, ...)."""
        if self._echoes and step // ECHO_STEPS % 2:
            images, targets = self._drawn(step - ECHO_STEPS)
            rng = np.random.default_rng(step)
            images = [relight(cv2.flip(image, 1), rng) for image in images]
            targets = targets[..., ::-1].copy()
        else:
            images, targets = self._drawn(step)
        scalings = (RAPIDOCR if n % PADDLEOCR_EVERY else PADDLEOCR for n in itertools.count(step))
        return np.stack([next(scalings).apply(image) for image in images]), targets

    def _draw(self, step: int) -> tuple[list[Image], Floats]:
        sheets = self._sheets.batch(step)
        targets = np.empty((len(sheets), 2, *SHEET_SIZE[::-1]), np.float32)
        for number, sheet in enumerate(sheets):
            for left, top, tile in sheet.tiles:
                height, width = tile.image.shape[:2]
                boxes = list(map(box_to_teach, tile.words))
                maps = draw_targets((width, height), boxes, tile.ignored, tile.is_rendered)
                targets[number, :, top : top + height, left : left + width] = maps
        return [sheet.image for sheet in sheets], targets

    def loss(self, batch: Sequence[Tensor]) -> Tensor:
        inputs, targets = batch
        return kernel_loss(self._network(inputs).float(), targets[:, :1], targets[:, 1:])

    def export(self, weights: Mapping[str, Floats]) -> bytes:
        return self._network.export(weights)
