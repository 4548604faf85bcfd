"""Train the built-in teacher's detector or reader on rendered near text, and write it as ONNX.

docs/models.md has the commands and the fonts that made the shipped files.
"""

import argparse
import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from examples import SCENE_PX, STRIP_SIZE, Examples
from networks import Detector, Reader
from torch import Tensor, nn

from farread.device import best_device, mixed_precision
from farread.models.settings import PADDLEOCR, RAPIDOCR
from farread.rendering.words import ALPHABET
from farread.training.loss import kernel_loss

CLASSES = ["", *ALPHABET, " "]  # PP-OCR's order: the CTC blank first and the space last
DEVICE = best_device()


def forward(network: nn.Module, images: list[np.ndarray]) -> Tensor:
    batch = torch.from_numpy(np.stack(images)).to(DEVICE, memory_format=torch.channels_last)
    with mixed_precision(DEVICE):
        logits: Tensor = network(batch)
    return logits.float()


def detector_loss(network: nn.Module, examples: Examples) -> Tensor:
    images, *targets = zip(*(examples.scene() for _ in range(12)), strict=True)
    inputs = [(RAPIDOCR, RAPIDOCR, PADDLEOCR)[i % 3].apply(x) for i, x in enumerate(images)]
    kernels, weights = (torch.from_numpy(np.stack(maps)).to(DEVICE) for maps in targets)
    return kernel_loss(forward(network, inputs)[:, 0], kernels, weights)


def reader_loss(network: nn.Module, examples: Examples) -> Tensor:
    images, texts = zip(*(examples.strip() for _ in range(48)), strict=True)
    logits = forward(network, [RAPIDOCR.apply(image) for image in images])
    return nn.functional.ctc_loss(
        logits.log_softmax(2).transpose(0, 1),
        torch.tensor([CLASSES.index(letter) for letter in "".join(texts)], device=DEVICE),
        torch.full((len(texts),), logits.shape[1]),
        torch.tensor([len(text) for text in texts]),
        zero_infinity=True,
    )


def fit(network: nn.Module, loss_of: Callable[[], Tensor], steps: int) -> None:
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        loss = loss_of()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 200 == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses[-200:]):.3f}", flush=True)


def as_onnx(
    network: nn.Module, size: tuple[int, int], free_axes: dict[str, dict[int, str]]
) -> onnx.ModelProto:
    file = io.BytesIO()
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(1, 3, *size[::-1]),),
        file,  # type: ignore[arg-type]
        input_names=["x"],
        output_names=["y"],
        dynamic_axes=free_axes,
        opset_version=13,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["detector", "reader"])
    parser.add_argument("fonts", nargs="*", type=Path, help="font files with Latin letters")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    torch.manual_seed(0)
    examples = Examples(args.fonts, np.random.default_rng(0))
    if args.role == "detector":
        detector = Detector()
        fit(detector, lambda: detector_loss(detector, examples), args.steps)
        axes = {0: "batch", 2: "height", 3: "width"}
        whole = nn.Sequential(detector, nn.Sigmoid())
        model = as_onnx(whole, (SCENE_PX, SCENE_PX), {"x": axes, "y": axes})
    else:
        reader = Reader(len(CLASSES))
        fit(reader, lambda: reader_loss(reader, examples), args.steps)
        free_axes = {"x": {0: "batch", 3: "width"}, "y": {0: "batch", 1: "steps"}}
        model = as_onnx(nn.Sequential(reader, nn.Softmax(2)), STRIP_SIZE, free_axes)
        onnx.helper.set_model_props(model, {"character": "\n".join(ALPHABET)})
    onnx.save(model, args.out)


if __name__ == "__main__":
    main()
