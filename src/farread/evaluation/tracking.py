"""Scoring tracks against true ones, as LaSOT does: from each word's last clear box, backward."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from farread.arrays import Quad
from farread.formats.boxes import Boxes
from farread.geometry.quads import height_px, ious
from farread.tracking.protocols import Seed

SEED_HEIGHT_PX = 14
SUCCESS_IOU = 0.5
PRECISION_PX = 20
AUC_THRESHOLDS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class TrackingFigures:
    """The first three are percentages, averaged over tracks. A perfect AUC is 95.2."""

    auc: float
    success: float
    precision_20px: float
    right: float
    """The share of the tracker's boxes that lie on their word."""
    tracks: int


def true_seeds(truth: Boxes) -> dict[str, Seed]:
    """The last fully visible box of each word that is tall enough there."""
    lasts = {word: Seed(max(path), path[max(path)]) for word, path in _paths(truth).items()}
    return {word: seed for word, seed in lasts.items() if height_px(seed.quad) >= SEED_HEIGHT_PX}


def score_tracking(clips: Iterable[tuple[Boxes, Boxes]]) -> TrackingFigures | None:
    """From pairs of truth and tracks that share their IDs. None if the truth holds no seed."""
    rows, right = [], []
    for truth, tracked in clips:
        clear, known, ours = _paths(truth), _paths(truth, ignored_too=True), _paths(tracked)
        for word, seed in true_seeds(truth).items():
            wanted = [index for index in clear[word] if index < seed.frame_index]
            if not wanted:
                continue
            path, true_path = ours.get(word, {}), known[word]
            fits = {
                index: ious(quad[None], true_path[index][None]).item() if index in true_path else 0
                for index, quad in path.items()
                if index < seed.frame_index
            }
            scored = np.array([fits.get(index, 0) for index in wanted])
            close = [
                i in path and math.hypot(*(path[i] - true_path[i]).mean(0)) <= PRECISION_PX
                for i in wanted
            ]
            rows.append(
                (
                    (scored[:, None] > AUC_THRESHOLDS).mean(),
                    (scored > SUCCESS_IOU).mean(),
                    np.mean(close),
                )
            )
            right += [fit > SUCCESS_IOU for fit in fits.values()]
    if not rows:
        return None
    auc, success, precision = (100 * np.mean(rows, axis=0)).tolist()
    return TrackingFigures(auc, success, precision, float(np.mean(right or [0])), len(rows))


def _paths(boxes: Boxes, *, ignored_too: bool = False) -> Mapping[str, dict[int, Quad]]:
    paths: defaultdict[str, dict[int, Quad]] = defaultdict(dict)
    for frame_index, group in boxes.items():
        for box in group:
            if ignored_too or box.text is not None:
                paths[box.object_id][frame_index] = box.quad
    return dict(paths)
