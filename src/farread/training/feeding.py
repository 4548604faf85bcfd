"""Getting batches to the device as fast as it trains on them."""

import sys
from collections.abc import Iterator
from typing import Any, cast

import torch
from torch import Tensor

from farread.training.pupils.protocol import Pupil

MAX_MAKERS = 8
"""Each is a process with its own cache of decoded crops."""


def feed(pupil: Pupil, steps: range, device: torch.device) -> Iterator[list[Tensor]]:
    """For a GPU, spare cores make batches ahead. A CPU needs all its cores for the training."""
    on_cuda, makers = device.type == "cuda", 0
    # Only forks will do: a spawned process would copy every crop, and run the user's script again.
    if on_cuda and sys.platform == "linux":
        makers = min(torch.get_num_threads() - 1, MAX_MAKERS)
    loader = torch.utils.data.DataLoader(
        cast("torch.utils.data.Dataset[Any]", pupil),
        batch_size=None,
        sampler=steps,
        num_workers=makers,
        multiprocessing_context="fork" if makers else None,
        pin_memory=on_cuda,
    )
    for batch in loader:
        yield [part.to(device, non_blocking=True) for part in batch]
