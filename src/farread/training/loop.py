"""The training loop."""

import math
import time
from collections.abc import Callable, Iterator

import safetensors.torch
import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from farread.arrays import Floats
from farread.device import best_device, mixed_precision
from farread.errors import InputError
from farread.recipe import Training
from farread.training.batches import Batches
from farread.training.feeding import feed
from farread.training.loss import kernel_loss
from farread.training.network import TrainableDetector

WARM_UP_SHARE = 0.05
CANDIDATES_AT = (0.5, 0.75, 1)
"""The averaged weights at these shares of the steps are the ones that tuning chooses from."""

CHECKPOINT_SECONDS = 20


class Trainer:
    """AdamW with a running average of the weights. Its whole state fits in one checkpoint."""

    def __init__(self, network: TrainableDetector, settings: Training) -> None:
        self._device = best_device()
        self._network, self._settings = network.to(self._device), settings
        self._weights: list[Tensor] = list(network.weights)
        self._teacher, self._average = _copies(self._weights), _copies(self._weights)
        self._update_average = get_ema_multi_avg_fn(settings.ema_decay)  # type: ignore[no-untyped-call]
        self._kept: dict[int, list[Tensor]] = {}
        self._optimiser = torch.optim.AdamW(
            self._weights, betas=(0.9, 0.99), weight_decay=settings.weight_decay, fused=True
        )
        self.losses: list[float] = []

    def run(self, batches: Batches, save: Callable[[bytes], None]) -> Iterator[int]:
        """Do the steps that are left, yielding how many are done, and `save` checkpoints."""
        steps, saved_at = self._settings.steps, time.monotonic()
        for batch in feed(batches, range(len(self.losses), steps), self._device):
            self._step(*batch)
            done = len(self.losses)
            if done in {math.ceil(share * steps) for share in CANDIDATES_AT}:
                self._kept[done] = _copies(self._average)
            if done == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                save(self._checkpoint())
                saved_at = time.monotonic()
            yield done

    @property
    def kept_steps(self) -> set[int]:
        return set(self._kept)

    def blended(self, step: int) -> dict[str, Floats]:
        """A kept step's weights blended with the teacher's, which undoes most of the forgetting."""
        share = self._settings.teacher_share
        pairs = zip(self._network.names, self._kept[step], self._teacher, strict=True)
        return {name: ours.lerp(theirs, share).cpu().numpy() for name, ours, theirs in pairs}

    def restore(self, checkpoint: bytes) -> None:
        tensors = safetensors.torch.load(checkpoint)
        self.losses = tensors["losses"].tolist()
        self._kept = {step: _copies(self._weights) for step in tensors["kept_steps"].tolist()}
        step = torch.tensor(float(len(self.losses)), device=self._device)
        for weight in self._weights:
            moments = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
            self._optimiser.state[weight] = {"step": step.clone(), **moments}
        with torch.no_grad():
            for name, tensor in self._state().items():
                tensor.copy_(tensors[name])

    def _step(self, images: Tensor, kernels: Tensor, weights: Tensor) -> None:
        step, settings = len(self.losses), self._settings
        warm_up = min((step + 1) / (WARM_UP_SHARE * settings.steps), 1)
        cooling = (1 + math.cos(math.pi * step / settings.steps)) / 2
        self._optimiser.param_groups[0]["lr"] = settings.learning_rate * warm_up * cooling
        with mixed_precision(self._device):
            logits = self._network(images.contiguous(memory_format=torch.channels_last))
        loss = kernel_loss(logits.float(), kernels, weights)
        if not loss.isfinite():
            raise InputError(f"training diverged at step {step}: lower the recipe's learning_rate")
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._weights, 1, foreach=True)
        self._optimiser.step()
        self._update_average(self._average, self._weights, None)
        self.losses.append(loss.item())

    def _checkpoint(self) -> bytes:
        tensors = {
            name: tensor.detach().cpu().contiguous() for name, tensor in self._state().items()
        }
        counts = {"losses": torch.tensor(self.losses), "kept_steps": torch.tensor(list(self._kept))}
        return safetensors.torch.save(tensors | counts)

    def _state(self) -> dict[str, Tensor]:
        groups = {"weight": self._weights, "average": self._average}
        groups |= {f"kept_{step}": weights for step, weights in self._kept.items()}
        for moment in ("exp_avg", "exp_avg_sq"):
            groups[moment] = [self._optimiser.state[weight][moment] for weight in self._weights]
        return {
            f"{group}/{name}": tensor
            for group, tensors in groups.items()
            for name, tensor in zip(self._network.names, tensors, strict=True)
        }


def _copies(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]
