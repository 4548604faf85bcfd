"""The ONNX operators that PP-OCR's detectors and readers use, in torch."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Operator = Callable[..., Tensor]
"""Takes a node's inputs in order, None for those left out, and its attributes by name."""


def _padded(
    x: Tensor, kernel: Sequence[int], attributes: dict[str, Any], value: float = 0
) -> tuple[Tensor, list[int]]:
    """Torch's layers pad both sides alike, so uneven padding is done here. Gives what is left."""
    top, left, bottom, right = attributes.get("pads", (0, 0, 0, 0))
    if attributes.get("auto_pad") == b"SAME_UPPER":
        axes = zip(x.shape[2:], kernel, attributes.get("strides", (1, 1)), strict=True)
        down, across = (max(side - (length % step or step), 0) for length, side, step in axes)
        top, left, bottom, right = down // 2, across // 2, (down + 1) // 2, (across + 1) // 2
    if (top, left) == (bottom, right):
        return x, [top, left]
    return functional.pad(x, (left, right, top, bottom), value=value), [0, 0]


def _conv(x: Tensor, weight: Tensor, bias: Tensor | None = None, **a: Any) -> Tensor:
    x, padding = _padded(x, weight.shape[2:], a)
    flat = None if bias is None else bias.flatten()
    return functional.conv2d(
        x, weight, flat, a.get("strides", 1), padding, a.get("dilations", 1), a.get("group", 1)
    )


def _conv_transpose(x: Tensor, weight: Tensor, bias: Tensor | None = None, **a: Any) -> Tensor:
    flat, padding = None if bias is None else bias.flatten(), a.get("pads", (0, 0))[:2]
    return functional.conv_transpose2d(
        x, weight, flat, a.get("strides", 1), padding, groups=a.get("group", 1)
    )


def _max_pool(x: Tensor, **a: Any) -> Tensor:
    x, padding = _padded(x, a["kernel_shape"], a, value=-torch.inf)
    return functional.max_pool2d(
        x, a["kernel_shape"], a.get("strides", 1), padding, ceil_mode=bool(a.get("ceil_mode"))
    )


def _average_pool(x: Tensor, **a: Any) -> Tensor:
    x, padding = _padded(x, a["kernel_shape"], a)
    return functional.avg_pool2d(x, a["kernel_shape"], a.get("strides", 1), padding)


def _batch_norm(
    x: Tensor, gain: Tensor, bias: Tensor, mean: Tensor, var: Tensor, **a: Any
) -> Tensor:
    """With the teacher's statistics, which a few crops of one street must not replace."""
    return functional.batch_norm(x, mean, var, gain, bias, eps=a.get("epsilon", 1e-5))


def _resize(x: Tensor, _roi: Tensor | None, scales: Tensor, **a: Any) -> Tensor:
    mode = {b"nearest": "nearest", b"linear": "bilinear"}[a.get("mode", b"nearest")]
    resized: Tensor = functional.interpolate(x, scale_factor=scales[2:].tolist(), mode=mode)
    return resized


def _reshape(x: Tensor, shape: Tensor, **_: Any) -> Tensor:
    return x.reshape([length or x.shape[axis] for axis, length in enumerate(shape.tolist())])


def _slice(
    x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor, steps: Tensor | None = None
) -> Tensor:
    index = [slice(None)] * x.ndim
    for number, axis in enumerate(axes.tolist()):
        step = None if steps is None else int(steps[number])
        index[axis] = slice(int(starts[number]), int(ends[number]), step)
    return x[tuple(index)]


def _arithmetic(operation: Callable[[Tensor, Tensor], Tensor]) -> Operator:
    """In the precision of the larger operand: a float32 constant must not widen a bfloat16 map."""

    @functools.wraps(operation)
    def operator(a: Tensor, b: Tensor) -> Tensor:
        dtype = max(a, b, key=Tensor.numel).dtype
        return operation(a.to(dtype), b.to(dtype))

    return operator


OPERATORS: dict[str, Operator] = {
    "Add": _arithmetic(torch.add),
    "AveragePool": _average_pool,
    "BatchNormalization": _batch_norm,
    "Clip": torch.clamp,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": _conv,
    "ConvTranspose": _conv_transpose,
    "Div": _arithmetic(torch.div),
    "Erf": torch.erf,
    "Gelu": functional.gelu,
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "HardSigmoid": lambda x, alpha=0.2, beta=0.5: (alpha * x + beta).clamp(0, 1),
    "HardSwish": functional.hardswish,
    "MatMul": torch.matmul,
    "MaxPool": _max_pool,
    "Mul": _arithmetic(torch.mul),
    "Pow": torch.pow,
    "ReduceMean": lambda x, axes, keepdims=1: x.mean(list(map(int, axes)), keepdim=bool(keepdims)),
    "Relu": torch.relu,
    "Reshape": _reshape,
    "Resize": _resize,
    "Shape": lambda x: torch.tensor(x.shape),
    "Sigmoid": torch.sigmoid,
    "Slice": _slice,
    "Softmax": lambda x, axis=-1: x.softmax(axis),
    "Sqrt": torch.sqrt,
    "Squeeze": lambda x, axes: x.squeeze(tuple(map(int, axes))),
    "Sub": _arithmetic(torch.sub),
    "Transpose": lambda x, perm: x.permute(perm),
    "Unsqueeze": lambda x, axes: functools.reduce(torch.unsqueeze, sorted(map(int, axes)), x),
}
