"""Grounding DINO in training, with the loss that transformers gives it."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from farread.arrays import Floats
from farread.models.bundle import WEIGHTS, bundle, unbundle
from farread.models.dino import Dino, pixels_of
from farread.recipe import Training
from farread.sampling.blanking import blank_out
from farread.sampling.scenes import Scene
from farread.training.sheets import SHEET_SIZE, Sheets

TEXT_ENCODER = ("model.text_backbone.",)
"""It only ever reads one prompt, and holds most of the weights, so it is never trained."""

IMAGE_ENCODER = ("model.backbone.",)


class DinoPupil:
    def __init__(self, teacher: bytes, scenes: Sequence[Scene], settings: Training) -> None:
        # It stays in evaluation mode: dropout's draws would be lost when training resumes.
        self._dino, self._teacher, self._sheets = Dino(teacher), teacher, Sheets(scenes, settings)
        frozen = TEXT_ENCODER + IMAGE_ENCODER * settings.freeze_encoder
        self.weights: dict[str, Tensor] = {}
        for name, weight in self._dino.network.named_parameters():
            if weight.requires_grad_(not name.startswith(frozen)).requires_grad:
                self.weights[name] = weight

    def __getitem__(self, step: int) -> list[Floats]:
        """Inputs (sheets, 3, height, width), then each sheet's boxes: centres and sizes, 0 to 1."""
        inputs, boxes = [], []
        for sheet in self._sheets.batch(step):
            found = []
            for left, top, tile in sheet.tiles:
                height, width = tile.image.shape[:2]
                window = sheet.image[top : top + height, left : left + width]
                window[:] = blank_out(tile.image, tile.ignored, tile.words)
                for quad in tile.words:
                    low, high = np.clip([quad.min(0), quad.max(0)], 0, (width, height))
                    found.append([(low + high) / 2 + (left, top), high - low])
            inputs.append(pixels_of(sheet.image))
            boxes.append(
                (np.reshape(found, (-1, 2, 2)) / SHEET_SIZE).reshape(-1, 4).astype(np.float32)
            )
        return [np.stack(inputs), *boxes]

    def loss(self, batch: Sequence[Tensor]) -> Tensor:
        inputs, *boxes = batch
        labels = [
            {"boxes": b, "class_labels": b.new_zeros(len(b), dtype=torch.long)} for b in boxes
        ]
        loss: Tensor = self._dino.run(inputs, labels).loss
        return loss

    def export(self, weights: Mapping[str, Floats]) -> bytes:
        network = self._dino.network
        # By identity, since a tied weight has several names.
        new = {id(self.weights[name]): torch.from_numpy(a) for name, a in weights.items()}
        state = {
            name: new.get(id(tensor), tensor).detach()
            for name, tensor in network.state_dict(keep_vars=True).items()
        }
        with tempfile.TemporaryDirectory() as folder:
            network.save_pretrained(folder, state_dict=state)
            return bundle(unbundle(self._teacher) | {WEIGHTS: Path(folder, WEIGHTS).read_bytes()})
