"""OpenVINO: the engine for x86-64 processors."""

import importlib
import sys
import threading
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from farread.arrays import Floats
from farread.hardware import cores, lanes
from farread.models.engines.protocol import Pace
from farread.stopping import check_stop

CONVERTER = "openvino.tools.ovc"

KEPT_SHAPES = 4

_BINDING = threading.Lock()
"""The Python binding can deadlock if two threads are the first to hand it an array."""


def _import_without_telemetry() -> Any:
    """The package imports its converter if it can, which reports each import to Intel."""
    if "openvino" in sys.modules:
        return sys.modules["openvino"]
    sys.modules[CONVERTER] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("openvino")
    finally:
        del sys.modules[CONVERTER]


class OpenVino:
    """Raises `RuntimeError` for a model that it can't run."""

    def __init__(self, model: bytes, pace: Pace, has_few_shapes: bool) -> None:
        core = _import_without_telemetry().Core()
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        settings = {
            "INFERENCE_PRECISION_HINT": "bf16" if pace.is_rough and has_bf16 else "f32",
            "INFERENCE_NUM_THREADS": cores(),
            "NUM_STREAMS": lanes() if pace.in_lanes else 1,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # or every process would take the first core
        }
        graph = core.read_model(model)
        notes = graph.get_rt_info(["framework"]).value if graph.has_rt_info("framework") else {}
        self.metadata: Mapping[str, str] = {name: str(notes[name]) for name in notes}
        height = graph.input().partial_shape[2]
        self.input_height: int | None = height.get_length() if height.is_static else None
        self.is_on_gpu = False
        self._fixes_shapes = has_few_shapes and pace.is_rough
        self._compiled = lru_cache(KEPT_SHAPES)(partial(_compile, core, graph, settings))

    def __call__(self, batch: Floats) -> Floats:
        check_stop()
        with _BINDING:
            compiled, idle = self._compiled(batch.shape if self._fixes_shapes else None)
            request = idle.pop() if idle else compiled.create_infer_request()
            request.start_async(batch, share_inputs=True)
        request.wait()
        with _BINDING:
            output: Floats = request.get_output_tensor(0).data.copy()
        idle.append(request)
        return output


def _compile(
    core: Any, graph: Any, settings: Mapping[str, object], shape: tuple[int, ...] | None
) -> tuple[Any, list[Any]]:
    """With a list for its idle requests. A fixed shape saves a fifth of the time."""
    copy = graph.clone()
    if shape is not None:
        copy.reshape(list(shape))
    return core.compile_model(copy, "CPU", settings), []
