"""A drive down a made-up street, with the exact place of every word in every frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from farread.arrays import Floats, Image
from farread.geometry import quads
from farread.labels import Label, Truth
from farread.rendering import words
from farread.rendering.clutter import draw_clutter

FRAMES_PER_SECOND = 15
METRES_A_FRAME = 0.55
FOCAL_PX = 520
NEAREST_METRES = 2


@dataclass(frozen=True)
class _Board:
    """A flat thing that faces the camera: a sign, a house front or a pole."""

    image: Image
    words: tuple[words.Word, ...]
    centre_metres: Floats
    """Right, down and ahead of the camera's start."""
    metres_per_px: float


class Street:
    def __init__(
        self, seed: int, frame_count: int = 60, size: tuple[int, int] = (640, 352), signs: int = 7
    ) -> None:
        self._seed, self._frame_count, self._size = seed, frame_count, size
        rng, font = np.random.default_rng(seed), words.default_font()
        length = frame_count * METRES_A_FRAME
        boards = [
            _Board(draw_clutter(1000, 600, rng) // 2 + 64, (), np.array([0, 0, length + 150]), 0.45)
        ]
        for number, ahead in enumerate(np.arange(10, length + 40, 5)):
            place = np.array([(-1) ** number * rng.uniform(12, 15), -1, ahead])
            boards.append(_Board(draw_clutter(320, 320, rng), (), place, 0.035))
        for number, ahead in enumerate(np.linspace(0.45 * length + 4, length + 8, signs)):
            texts = [words.random_text(rng) for _ in range(rng.integers(1, 3))]
            sign = words.draw_sign(
                [(t, words.draw_ink(t, font, rng)) for t in texts], rng, contrast=90
            )
            place = np.array(
                [(-1) ** number * rng.uniform(2.2, 5), (-2.6, 1.4, -0.6)[number % 3], ahead]
            )
            boards.append(_Board(sign.image, sign.words, place, rng.uniform(0.008, 0.012)))
        pole = np.full((600, 10, 3), words.random_colour(rng), np.uint8)
        boards.append(_Board(pole, (), np.array([rng.uniform(-3, 3), 0, 0.4 * length]), 0.012))
        self._boards = sorted(boards, key=lambda board: -board.centre_metres[2])
        self._phases = rng.uniform(0, 2 * np.pi, 2)

    def frames(self) -> Iterator[tuple[Image, Truth]]:
        """A word that is partly hidden or cut by the frame's edge is an ignore region."""
        for frame_index in range(self._frame_count):
            image = np.zeros((*self._size[::-1], 3), np.uint8)
            placed: list[Label] = []
            hidden: list[int] = []
            sway_px = np.array([9, 3]) * np.sin(frame_index * np.array([0.13, 0.7]) + self._phases)
            for number, board in enumerate(self._boards):
                ahead = board.centre_metres[2] - frame_index * METRES_A_FRAME
                if ahead < NEAREST_METRES:
                    break
                scale = board.metres_per_px * FOCAL_PX / ahead
                centre = (
                    np.divide(self._size, 2) + sway_px + board.centre_metres[:2] * FOCAL_PX / ahead
                )
                corner = (centre - np.multiply(board.image.shape[1::-1], scale / 2)).astype(
                    np.float32
                )
                outline = _draw(image, board.image, corner, scale)
                covered = quads.intersections(
                    quads.stack(one.quad for one in placed), outline[None]
                )
                hidden += np.flatnonzero(covered).tolist()
                for line, word in enumerate(board.words):
                    quad = (word.quad * scale + corner).astype(np.float32)
                    placed.append(Label(quad, 10 * number + line, word.text, "given", 1))
            yield cv2.GaussianBlur(image, (0, 0), 0.6), self._truth(frame_index, placed, hidden)

    def _truth(self, frame_index: int, placed: list[Label], hidden: list[int]) -> Truth:
        clear, unclear = [], []
        for number, label in enumerate(placed):
            if number not in hidden and quads.is_inside(label.quad, *self._size):
                clear.append(label)
            elif quads.touches(label.quad, *self._size):
                unclear.append(label.quad)
        seconds, ignored = frame_index / FRAMES_PER_SECOND, quads.stack(unclear)
        return Truth(str(self._seed), seconds, tuple(clear), ignored, frame_index=frame_index)


def _draw(image: Image, picture: Image, corner: Floats, scale: float) -> Floats:
    """Paint `picture` at `scale` with its top left at `corner`, and give its outline."""
    size = np.array(picture.shape[1::-1])
    outline = quads.rectangle(*corner, *(corner + size * scale))
    left, top = np.clip(np.floor(outline[0]), 0, image.shape[1::-1]).astype(int)
    right, bottom = np.clip(np.ceil(outline[2]), 0, image.shape[1::-1]).astype(int)
    if left < right and top < bottom:
        shrunk_size = np.ceil(size * min(scale, 1)).astype(int)
        shrunk = cv2.resize(picture, shrunk_size.tolist(), interpolation=cv2.INTER_AREA)
        matrix = np.column_stack([np.diag(size * scale / shrunk_size), corner - (left, top)])
        window, solid = (right - left, bottom - top), np.full(shrunk.shape[:2], 255, np.uint8)
        words.paint(
            image[top:bottom, left:right],
            quads.warp(solid, matrix, window, border=cv2.BORDER_CONSTANT),
            quads.warp(shrunk, matrix, window, border=cv2.BORDER_REPLICATE),
        )
    return outline
