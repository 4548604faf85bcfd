"""Film strips: one piece of text from far to near."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.evaluation.proof import Proof
from farread.geometry.quads import height_px, is_far, is_inside, sides_px, transform, warp
from farread.labels import Label
from farread.models.settings import STOCK
from farread.sampling.scenes import Scene

MAX_STRIPS = 12
CELLS = 8
CELL_SIZE = (132, 76)
BOX_COLOUR = (0, 220, 255)


@dataclass(frozen=True)
class Cell:
    picture_url: str
    height_px: float
    seconds: float
    found_by: tuple[bool, bool] | None
    """The teacher and the student, where they were tested."""


@dataclass(frozen=True)
class Strip:
    recording: str
    track_id: int
    text: str
    cells: list[Cell]


def film_strips(scenes: Sequence[Scene], proof: Proof | None = None) -> list[Strip]:
    """The tracks with the most far labels, whoever found them. Of a proof, the scored ones."""
    found_by = {
        (old.track, old.seconds): (old.is_found(STOCK.min_score), new.is_found(STOCK.min_score))
        for old, new in (
            zip(proof.teacher.words, proof.student.words, strict=True) if proof else ()
        )
    }
    tracks: defaultdict[tuple[str, int], dict[float, tuple[Scene, Label]]] = defaultdict(dict)
    for scene in scenes:
        for label in scene.labels:
            track = (scene.recording, label.track_id)
            is_scored = proof is None or (track, scene.seconds) in found_by
            if label.track_id and is_scored and is_inside(label.quad, *scene.crop.size):
                tracks[track][scene.seconds] = (scene, label)

    def interest(track: tuple[str, int]) -> tuple[int, int]:
        return sum(is_far(label.quad) for _, label in tracks[track].values()), len(tracks[track])

    strips = []
    for track in sorted(tracks, key=interest, reverse=True)[:MAX_STRIPS]:
        views = sorted(tracks[track].values(), key=lambda view: height_px(view[1].quad))
        picks = np.unique(np.linspace(0, len(views) - 1, CELLS).round().astype(int))
        cells = [
            Cell(
                _picture_url(scene.crop.image(), label.quad),
                height_px(label.quad),
                scene.seconds,
                found_by.get((track, scene.seconds)),
            )
            for scene, label in (views[pick] for pick in picks)
        ]
        strips.append(Strip(*track, views[0][1].text, cells))
    return strips


def _picture_url(image: Image, quad: Quad) -> str:
    zoom = min(np.divide(CELL_SIZE, np.ptp(quad, axis=0) + min(sides_px(quad))))
    matrix = np.column_stack([np.eye(2) * zoom, np.divide(CELL_SIZE, 2) - quad.mean(0) * zoom])
    cell = warp(image, matrix, CELL_SIZE, border=cv2.BORDER_CONSTANT)
    cv2.polylines(
        cell, [transform(quad, matrix).astype(np.int32)], True, BOX_COLOUR, 1, cv2.LINE_AA
    )
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", cell)[1].data).decode()
