"""Which engine runs a model."""

import contextlib
import importlib.util
import platform

from farread.hardware import note_no_cuda, wants_cuda
from farread.models.engines.onnx_runtime import OnnxRuntime, has_cuda
from farread.models.engines.open_vino import OpenVino
from farread.models.engines.protocol import Network, Pace


def may_use_cuda() -> bool:
    """Raises `InputError` if CUDA is insisted on, and ONNX Runtime was built without it."""
    if wants_cuda() and not has_cuda():
        note_no_cuda("onnxruntime-gpu is not installed in place of onnxruntime")
    return wants_cuda() and has_cuda()


def open_network(model: bytes, pace: Pace, has_few_shapes: bool = False) -> Network:
    """`has_few_shapes` says that its inputs are whole frames, so of one shape in one video."""
    if may_use_cuda():
        if (network := OnnxRuntime(model, try_cuda=True)).is_on_gpu:
            return network
        note_no_cuda("ONNX Runtime could not start CUDA; check the driver, CUDA and cuDNN")
    if platform.machine() in ("x86_64", "AMD64") and importlib.util.find_spec("openvino"):
        with contextlib.suppress(RuntimeError):  # it lacks an operator
            return OpenVino(model, pace, has_few_shapes)
    return OnnxRuntime(model)
