"""Film strips: one piece of text from far to near."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Image, Quad
from farread.evaluation.detection import Word
from farread.evaluation.proof import Proof
from farread.geometry.quads import height_px, is_far, is_inside, sides_px, transform, warp
from farread.labels import Label
from farread.models.settings import STOCK
from farread.run.job import Spot
from farread.sampling.scenes import Scene

MAX_STRIPS = 10
CELLS = 8
CELL_SIZE = (132, 76)
BOX_COLOUR = (0, 220, 255)

_View = tuple[Scene, Label]


@dataclass(frozen=True)
class Cell:
    picture_url: str
    height_px: float
    seconds: float
    firsts: list[tuple[str, str]]
    """Who does what here for the first time, such as ("student", "sees")."""


@dataclass(frozen=True)
class Strip:
    spot: Spot
    text: str
    cells: list[Cell]
    nevers: list[tuple[str, str]]
    """Who does what in none of the views that were tested."""


def film_strips(scenes: Sequence[Scene], proof: Proof | None = None, only: int = 0) -> list[Strip]:
    """The tracks with the most far labels, whoever found them, or `only` the one of that ID."""
    results = defaultdict[tuple[tuple[str, int], int], list[tuple[str, Word]]](list)
    for who, outcome in (("teacher", proof.teacher), ("student", proof.student)) if proof else ():
        for word in outcome.words:
            results[word.track, word.frame_index].append((who, word))
    tracks: defaultdict[tuple[str, int], dict[int, _View]] = defaultdict(dict)
    for scene in scenes:
        for label in scene.labels:
            track = (scene.recording, label.track_id)
            is_wanted = (track, scene.frame_index) in results if proof else only in (0, track[1])
            if label.track_id and is_wanted and is_inside(label.quad, *scene.crop.size):
                tracks[track][scene.frame_index] = (scene, label)

    def interest(track: tuple[str, int]) -> tuple[int, int]:
        return sum(is_far(label.quad) for _, label in tracks[track].values()), len(tracks[track])

    strips = []
    for track in sorted(tracks, key=interest, reverse=True)[:MAX_STRIPS]:
        views = [tracks[track][index] for index in sorted(tracks[track])]
        if height_px(views[0][1].quad) > height_px(views[-1][1].quad):  # a camera that looks back
            views.reverse()
        strips.append(_strip(views, [results[track, scene.frame_index] for scene, _ in views]))
    return strips


def _strip(views: Sequence[_View], results: Sequence[Sequence[tuple[str, Word]]]) -> Strip:
    firsts: dict[tuple[str, str], int | None] = {}
    for deed, does in (("sees", Word.is_found), ("reads", Word.is_read)):
        for number, words in enumerate(results):
            for who, word in words:
                if firsts.setdefault((who, deed)) is None and does(word, STOCK.min_score):
                    firsts[who, deed] = number
    picks = {0, len(views) - 1, *(number for number in firsts.values() if number is not None)}
    while len(picks) < min(CELLS, len(views)):
        picks.add(max(range(len(views)), key=lambda n: min(abs(n - pick) for pick in picks)))
    cells = [
        Cell(
            _picture_url(scene.crop.image(), label.quad),
            height_px(label.quad),
            scene.seconds,
            [mark for mark, first in firsts.items() if first == number],
        )
        for number, (scene, label) in enumerate(views)
        if number in picks
    ]
    scene, label = max(views, key=lambda view: height_px(view[1].quad))
    x, y = (label.quad.mean(0) + np.array([scene.crop.left, scene.crop.top])) / scene.crop.scale
    spot = Spot(scene.recording, scene.frame_index, round(x), round(y))
    return Strip(spot, label.text, cells, [mark for mark in firsts if firsts[mark] is None])


def _picture_url(image: Image, quad: Quad) -> str:
    zoom = min(np.divide(CELL_SIZE, np.ptp(quad, axis=0) + min(sides_px(quad))))
    matrix = np.column_stack([np.eye(2) * zoom, np.divide(CELL_SIZE, 2) - quad.mean(0) * zoom])
    cell = warp(image, matrix, CELL_SIZE, border=cv2.BORDER_CONSTANT)
    cv2.polylines(
        cell, [transform(quad, matrix).astype(np.int32)], True, BOX_COLOUR, 1, cv2.LINE_AA
    )
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", cell)[1].data).decode()
