"""CoTracker3, the paper's point tracker. Its code and weights are for non-commercial use only."""

import functools
import itertools
import logging
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from farread.arrays import Floats, Image, Quad
from farread.device import best_device
from farread.errors import InputError
from farread.geometry.quads import is_convex, sides_px, transform, warp
from farread.tracking.protocols import Seed, Trail
from farread.video.frames import Frames

REPOSITORY = "facebookresearch/co-tracker:82e02e8029753ad4ef13cf06be7f4fc5facdda4d"
WEIGHTS_URL = "https://huggingface.co/facebook/cotracker3/resolve/main/scaled_offline.pth"

INPUT_SIZE = (512, 384)
CROP_WIDTHS = 6
"""The network sees a crop, this many lengths of the word wide, so small text keeps its pixels."""

WINDOW_FRAMES = 16
"""After this many, the crop is centred on the word again."""

SUPPORT_GRID = 6
MIN_CONFIDENCE = 0.8

Model = Callable[..., tuple[Tensor, ...]]
"""Takes RGB video (1, frames, 3, height, width) from 0 to 255 and queries (1, points, 3) of frame,
x and y. Gives positions (1, frames, points, 2), then visibility and confidence (1, frames, points).
"""


@functools.cache
def load_model(*, pretrained: bool = True) -> Model:
    logging.getLogger("farread").warning("CoTracker3 is for non-commercial use only (CC BY-NC 4.0)")
    try:
        with torch.random.fork_rng(devices=[]):  # importing it resets torch's seed
            predictor = torch.hub.load(  # type: ignore[no-untyped-call]
                REPOSITORY,
                "cotracker3_offline",
                pretrained=False,
                trust_repo=True,
                skip_validation=True,
                verbose=False,
            )
        if pretrained:
            # Not through the predictor, which would unpickle the file in full.
            weights = torch.hub.load_state_dict_from_url(
                WEIGHTS_URL, map_location="cpu", weights_only=True
            )
            predictor.model.load_state_dict(weights)
    except OSError as error:
        raise InputError(
            f"CoTracker3: could not download it ({error}); put it in {torch.hub.get_dir()} "
            "as docs/tracking.md says, or use farread's own point tracker"
        ) from error
    model: Model = predictor.model.to(best_device())
    return model


def load() -> "CoTracker":
    return CoTracker(load_model())


class CoTracker:
    """Tracks a quad's four corners, and keeps a frame only if all are confident."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def follow(self, frames: Frames, reach: range, seeds: Sequence[Seed]) -> list[Trail]:
        trails = []
        for seed in seeds:
            # The network only looks ahead of a query, so the past is shown to it reversed.
            earlier = self._walk(
                frames.read(range(seed.frame_index, reach.start - 1, -1)), seed.quad
            )
            later = self._walk(frames.read(range(seed.frame_index, reach.stop)), seed.quad)
            trails.append(Trail.around(seed, list(earlier), list(later)))
        return trails

    def _walk(
        self, images: Iterator[tuple[int, Image]], quad: Quad
    ) -> Iterator[tuple[Quad, float]]:
        """A quad and its confidence for each picture after the first, until a window has none."""
        window = [next(images)[1]]
        while new := [image for _, image in itertools.islice(images, WINDOW_FRAMES - 1)]:
            steps = self._track(window := window + new, quad)
            yield from steps[len(window) - len(new) :]
            seen = [number for number, (_, confidence) in enumerate(steps) if confidence]
            if not seen or seen[-1] < len(window) - len(new):
                return
            quad, window = steps[seen[-1]][0], window[seen[-1] :]

    def _track(self, images: list[Image], quad: Quad) -> list[tuple[Quad, float]]:
        zoom = min(INPUT_SIZE[0] / (CROP_WIDTHS * max(sides_px(quad))), 1)
        to_crop = np.column_stack(
            [np.eye(2) * zoom, np.divide(INPUT_SIZE, 2) - quad.mean(0) * zoom]
        )
        crops = [warp(image, to_crop, INPUT_SIZE, border=cv2.BORDER_CONSTANT) for image in images]
        video = torch.from_numpy(np.stack(crops)[..., ::-1].transpose(0, 3, 1, 2).copy())
        points = np.vstack([transform(quad, to_crop), _support_grid()]) - 0.5
        queries = torch.tensor(np.pad(points, ((0, 0), (1, 0))), dtype=torch.float32)
        device = best_device()
        with torch.inference_mode():
            outputs = self._model(video[None].to(device).float(), queries[None].to(device), iters=6)
        places, visibility, confidence = (part[0, :, :4].cpu().numpy() for part in outputs[:3])
        quads = (transform(corners + 0.5, cv2.invertAffineTransform(to_crop)) for corners in places)
        return [
            (moved, float(score) if score > MIN_CONFIDENCE and is_convex(moved) else 0.0)
            for moved, score in zip(quads, (visibility * confidence).min(1), strict=True)
        ]


def _support_grid() -> Floats:
    """Points all over the crop. The network tracks points jointly, and does better with company."""
    shares = (np.arange(SUPPORT_GRID) + 0.5) / SUPPORT_GRID
    return np.asarray(np.stack(np.meshgrid(shares, shares), axis=2).reshape(-1, 2) * INPUT_SIZE)
