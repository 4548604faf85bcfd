"""Running an ONNX model."""

import os

import onnxruntime

from farread.arrays import Floats
from farread.stopping import check_stop

CUDA = "CUDAExecutionProvider"
CUDA_OPTIONS = {
    "cudnn_conv_algo_search": "HEURISTIC",  # to try them all takes seconds for each input shape
    "use_tf32": "0",  # so that scores agree with the CPU's
}


class Network:
    """A model with one input, on CUDA where ONNX Runtime was built for it."""

    def __init__(self, model: bytes, *, cpu_only: bool = False) -> None:
        """`cpu_only` suits a model that runs just once, since CUDA is slow to start."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # failures reach us as exceptions
        # Two sessions take turns with OpenCV, and an idle one that spins holds on to a core.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # A plan is kept for each input shape, and the reader's shapes seldom repeat.
        options.enable_mem_pattern = False
        threads = os.environ.get("OMP_NUM_THREADS", "")  # as for torch; else one for each core
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        providers: list[tuple[str, dict[str, str]]] = [("CPUExecutionProvider", {})]
        if not cpu_only and CUDA in onnxruntime.get_available_providers():
            onnxruntime.preload_dlls()  # from NVIDIA's wheels, which are on no search path
            providers.insert(0, (CUDA, CUDA_OPTIONS))
        self._session = onnxruntime.InferenceSession(model, options, providers)
        self._input = self._session.get_inputs()[0]
        self.input_shape: list[int | str | None] = self._input.shape
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Floats) -> Floats:
        check_stop()
        output: Floats = self._session.run(None, {self._input.name: batch})[0]
        return output
