"""Where torch runs, and in which precision."""

import torch

from farread.hardware import note_no_cuda, wants_cuda


def best_device() -> torch.device:
    if wants_cuda() and torch.cuda.is_available():
        return torch.device("cuda")
    if wants_cuda():
        note_no_cuda("torch can't use CUDA; install a build of it that suits the driver")
    return torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        abilities = torch.cpu.get_capabilities()
        native = bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
