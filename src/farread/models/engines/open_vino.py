"""OpenVINO: the engine for x86-64 processors."""

import importlib
import queue
import sys
from collections.abc import Mapping
from typing import Any

from farread.arrays import Floats
from farread.hardware import cores, lanes
from farread.models.engines.protocol import Pace
from farread.stopping import check_stop

CONVERTER = "openvino.tools.ovc"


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

    def __init__(self, model: bytes, pace: Pace) -> None:
        core, count = _import_without_telemetry().Core(), lanes() if pace.in_lanes else 1
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        settings = {
            "INFERENCE_PRECISION_HINT": "bf16" if pace.is_rough and has_bf16 else "f32",
            "INFERENCE_NUM_THREADS": cores(),
            "NUM_STREAMS": count,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # or every process would take the first core
        }
        graph = core.read_model(model)
        notes = graph.get_rt_info(["framework"]).value if graph.has_rt_info("framework") else {}
        self.metadata: Mapping[str, str] = {name: str(notes[name]) for name in notes}
        height = graph.input().partial_shape[2]
        self.input_height: int | None = height.get_length() if height.is_static else None
        self.is_on_gpu = False
        compiled = core.compile_model(graph, "CPU", settings)
        self._free = queue.SimpleQueue[Any]()
        for _ in range(count):
            self._free.put(compiled.create_infer_request())

    def __call__(self, batch: Floats) -> Floats:
        check_stop()
        request = self._free.get()
        try:
            output: Floats = request.infer(batch, share_inputs=True)[0]
            return output
        finally:
            self._free.put(request)
