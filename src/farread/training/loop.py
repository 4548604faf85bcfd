"""The training loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence

import safetensors.torch
import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from farread.arrays import Floats
from farread.device import best_device, mixed_precision
from farread.errors import InputError
from farread.hardware import keep_freed_memory
from farread.recipe import Training
from farread.training.feeding import feed
from farread.training.pupils.protocol import Pupil

WARM_UP_SHARE = 0.05
CANDIDATES_AT = (0.5, 0.75, 1)
"""The averaged weights at these shares of the steps are the ones that tuning chooses from."""

CHECKPOINT_SECONDS = 20
CHECKPOINT_SHARE = 0.1
"""A large model is saved less often, so that saving takes at most this share of the time."""


class Trainer:
    """AdamW with a running average of the weights. Its whole state fits in one checkpoint."""

    def __init__(self, pupil: Pupil, settings: Training, start: bytes = b"") -> None:
        """`start` is the `unblended` of an earlier trainer, to go on from."""
        self._device, self._pupil, self._settings = best_device(), pupil, settings
        self._weights = list(pupil.weights.values())
        self._teacher = _copies(self._weights)
        if start:
            _load(pupil.weights, safetensors.torch.load(start))
        self._average = _copies(self._weights)
        self._update_average = get_ema_multi_avg_fn(settings.ema_decay)  # type: ignore[no-untyped-call]
        self._kept: dict[int, list[Tensor]] = {}
        self._optimiser = torch.optim.AdamW(
            self._weights, betas=(0.9, 0.99), weight_decay=settings.weight_decay, fused=True
        )
        for weight in self._weights:  # now, so that every checkpoint has every part
            moments = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
            self._optimiser.state[weight] = {"step": weight.new_zeros(()), **moments}
        self.losses: list[float] = []

    def run(self, save: Callable[[bytes], None]) -> Iterator[int]:
        """Do the steps that are left, yielding how many are done, and `save` checkpoints."""
        keep_freed_memory()
        steps, save_at = self._settings.steps, time.monotonic() + CHECKPOINT_SECONDS
        for batch in feed(self._pupil, range(len(self.losses), steps), self._device):
            self._step(batch)
            done = len(self.losses)
            if done in {math.ceil(share * steps) for share in CANDIDATES_AT}:
                self._kept[done] = _copies(self._average)
            if (now := time.monotonic()) > save_at or done == steps:
                save(self._checkpoint())
                save_at = now + max(CHECKPOINT_SECONDS, (time.monotonic() - now) / CHECKPOINT_SHARE)
            yield done

    @property
    def kept_steps(self) -> set[int]:
        return set(self._kept)

    def blended(self, step: int) -> dict[str, Floats]:
        """A kept step's weights blended with the teacher's, which undoes most of the forgetting."""
        share = self._settings.teacher_share
        pairs = zip(self._pupil.weights, self._kept[step], self._teacher, strict=True)
        return {name: ours.lerp(theirs, share).cpu().numpy() for name, ours, theirs in pairs}

    def unblended(self) -> bytes:
        return _save(dict(zip(self._pupil.weights, self._average, strict=True)))

    def restore(self, checkpoint: bytes) -> None:
        tensors = safetensors.torch.load(checkpoint)
        self.losses = tensors["losses"].tolist()
        self._kept = {step: _copies(self._weights) for step in tensors["kept_steps"].tolist()}
        _load(self._state(), tensors)

    def _step(self, batch: Sequence[Tensor]) -> None:
        step, settings = len(self.losses), self._settings
        warm_up = min((step + 1) / (WARM_UP_SHARE * settings.steps), 1)
        cooling = (1 + math.cos(math.pi * step / settings.steps)) / 2
        self._optimiser.param_groups[0]["lr"] = settings.learning_rate * warm_up * cooling
        with mixed_precision(self._device):
            loss = self._pupil.loss(batch)
        if not loss.isfinite():
            raise InputError(f"training diverged at step {step}: lower the recipe's learning_rate")
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._weights, 1, foreach=True)
        self._optimiser.step()
        self._update_average(self._average, self._weights, None)
        self.losses.append(loss.item())

    def _checkpoint(self) -> bytes:
        counts = {"losses": torch.tensor(self.losses), "kept_steps": torch.tensor(list(self._kept))}
        return _save(self._state() | counts)

    def _state(self) -> dict[str, Tensor]:
        groups = {"weight": self._weights, "average": self._average}
        groups |= {f"kept_{step}": weights for step, weights in self._kept.items()}
        for part in ("step", "exp_avg", "exp_avg_sq"):
            groups[part] = [self._optimiser.state[weight][part] for weight in self._weights]
        return {
            f"{group}/{name}": tensor
            for group, tensors in groups.items()
            for name, tensor in zip(self._pupil.weights, tensors, strict=True)
        }


def _copies(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


def _save(tensors: dict[str, Tensor]) -> bytes:
    return safetensors.torch.save({n: t.detach().cpu().contiguous() for n, t in tensors.items()})


@torch.no_grad()
def _load(tensors: dict[str, Tensor], saved: dict[str, Tensor]) -> None:
    for name, tensor in tensors.items():
        tensor.copy_(saved[name])
