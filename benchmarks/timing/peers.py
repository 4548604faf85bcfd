"""What farread is timed against."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from rapidocr import RapidOCR

from farread.arrays import Image
from farread.formats.boxes import Box
from farread.formats.icdar import write_icdar
from farread.hardware import wants_cuda
from farread.models.settings import RAPIDOCR
from timing.meters import seconds


def bare_detector_seconds(model: bytes, image: Image) -> float:
    """For one frame in ONNX Runtime as it comes, with no decoding, scaling or boxes."""
    providers = ["CUDAExecutionProvider"] * wants_cuda() + ["CPUExecutionProvider"]
    session = onnxruntime.InferenceSession(model, providers=providers)
    feed = {session.get_inputs()[0].name: RAPIDOCR.apply(_padded(image))[None]}
    for _ in range(2):  # it plans its memory in the second
        session.run(None, feed)
    count = max(round(2e7 / image.size * 3), 3)
    return seconds(lambda: [session.run(None, feed) for _ in range(count)]) / count


def rapidocr() -> Callable[[Image], list[Box]]:
    """With the same weights, at full size, and without its direction classifier."""
    settings = {"Global.max_side_len": 10**4, "Global.text_score": 0, "Global.log_level": "error"}
    engine = RapidOCR(params=settings | {"EngineConfig.onnxruntime.use_cuda": wants_cuda()})

    def spot(image: Image) -> list[Box]:
        found: Any = engine(_padded(image), use_cls=False)
        parts = zip(found.boxes, found.txts, strict=True) if found.txts else ()
        return [Box(str(n), quad.astype(np.float32), text) for n, (quad, text) in enumerate(parts)]

    return spot


def write_found(path: Path, spot: Callable[[Image], list[Box]], images: Iterable[Image]) -> None:
    write_icdar(path, enumerate(map(spot, images)))


def _padded(image: Image) -> Image:
    """RapidOCR would stretch it to a multiple of 32."""
    below, right = -len(image) % 32, -image.shape[1] % 32
    return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
