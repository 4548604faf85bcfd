"""ONNX Runtime: the engine for CUDA, and the reference that models are checked in."""

from collections.abc import Mapping

import onnxruntime

from farread.arrays import Floats
from farread.hardware import cores
from farread.stopping import check_stop

CUDA = "CUDAExecutionProvider"
CUDA_OPTIONS = {
    "cudnn_conv_algo_search": "HEURISTIC",  # to try them all takes seconds for each input shape
    "use_tf32": "0",  # so that scores agree with the CPU's
    "arena_extend_strategy": "kSameAsRequested",  # several processes share the card
}


def has_cuda() -> bool:
    return CUDA in onnxruntime.get_available_providers()


class OnnxRuntime:
    def __init__(self, model: bytes, *, try_cuda: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # failures reach us as exceptions
        # Two sessions take turns with OpenCV, and an idle one that spins holds on to a core.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # A plan is kept for each input shape, and the reader's shapes seldom repeat.
        options.enable_mem_pattern = False
        options.intra_op_num_threads = cores()
        providers: list[tuple[str, dict[str, str]]] = [("CPUExecutionProvider", {})]
        if try_cuda:
            onnxruntime.preload_dlls()  # from NVIDIA's wheels, which are on no search path
            providers.insert(0, (CUDA, CUDA_OPTIONS))
        self._session = onnxruntime.InferenceSession(model, options, providers)
        self._session.disable_fallback()  # or an error on the GPU would move it to the CPU
        self._input = self._session.get_inputs()[0]
        self.metadata: Mapping[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.input_height = next((n for n in self._input.shape[2:3] if isinstance(n, int)), None)
        self.is_on_gpu = CUDA in self._session.get_providers()

    def __call__(self, batch: Floats) -> Floats:
        check_stop()
        output: Floats = self._session.run(None, {self._input.name: batch})[0]
        return output
