"""Grounding DINO as a text detector, through transformers."""

import math
import tempfile
import threading
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from torch import Tensor

from farread.arrays import Floats, Image
from farread.device import best_device, mixed_precision
from farread.errors import InputError
from farread.geometry.kernels import padded
from farread.geometry.quads import ious, rectangle, stack
from farread.models.bundle import unbundle
from farread.models.engines.protocol import SINGLY, Pace
from farread.models.protocols import Detection
from farread.models.settings import PADDLEOCR as IMAGENET
from farread.stopping import check_stop

PROMPT = "text."

USUAL_THRESHOLD = 0.25
"""That of transformers. Scores are shifted so that it becomes 0.5, as for every other detector."""

MIN_SCORE = 0.05
"""Every query gives a box, so hundreds in each picture score about nothing."""

SAME_TEXT_IOU = 0.5
MIN_SIDE_PX = 320
"""A smaller picture has fewer places than the model has queries."""


class Dino:
    def __init__(self, model: bytes, _pace: Pace = SINGLY) -> None:
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for file, content in unbundle(model).items():
                Path(folder, file).write_bytes(content)
            try:
                words = transformers.BertTokenizer.from_pretrained(folder)
                loaded: Any = transformers.GroundingDinoForObjectDetection.from_pretrained(
                    folder, use_safetensors=True, output_loading_info=True
                )
            except Exception as error:  # those of transformers, tokenizers and safetensors
                raise InputError(
                    f"can't load Grounding DINO from there ({type(error).__name__}); it "
                    "needs config.json, model.safetensors and the tokenizer's files"
                ) from error
        self.network, notes = loaded
        prompt = words(PROMPT)["input_ids"]
        if notes["missing_keys"] or words.unk_token_id in prompt:
            raise InputError("some of its weights, or its tokenizer's files, are missing")
        self._device, self._turn = best_device(), threading.Lock()
        self._prompt = torch.tensor([prompt], device=self._device)
        self.network.to(self._device)

    def run(self, pixels: Tensor, labels: list[dict[str, Tensor]] | None = None) -> Any:
        return self.network(pixels, self._prompt.expand(len(pixels), -1), labels=labels)

    def detect(self, image: Image, min_score: float) -> list[Detection]:
        """Upright boxes, padded as PP-OCR's are. The picture is never resized."""
        check_stop()
        below, right = np.maximum(MIN_SIDE_PX - np.array(image.shape[:2]), 0).tolist()
        whole = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT)
        with self._turn, torch.no_grad(), mixed_precision(self._device):
            output = self.run(torch.from_numpy(pixels_of(whole))[None].to(self._device))
        shift = math.log(1 / USUAL_THRESHOLD - 1)
        scores = (output.logits[0].float().amax(1) + shift).sigmoid().cpu().numpy()
        boxes = output.pred_boxes[0].float().cpu().numpy().reshape(-1, 2, 2) * whole.shape[1::-1]
        found: list[Detection] = []
        for number in np.argsort(-scores)[: np.count_nonzero(scores >= max(min_score, MIN_SCORE))]:
            centre, size = boxes[number]
            corners = np.clip([centre - size / 2, centre + size / 2], 0, image.shape[1::-1])
            if (corners[1] - corners[0] >= 1).all():
                quad = padded(rectangle(*corners.flat))
                taken = stack(one.quad for one in found)
                if not (ious(quad[None], taken) > SAME_TEXT_IOU).any():
                    found.append(Detection(quad, float(scores[number])))
        return found


def pixels_of(image: Image) -> Floats:
    return IMAGENET.apply(image[..., ::-1])
