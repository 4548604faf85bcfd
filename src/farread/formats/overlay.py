"""Boxes drawn on the frames, as a video or, for a single frame, a picture."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from farread.arrays import Image
from farread.atomic import write_whole
from farread.formats.boxes import Box
from farread.geometry.quads import grow
from farread.video.encode import write_video

TEACHER, STUDENT, IGNORED = (40, 170, 255), (120, 255, 60), (170, 170, 170)
MAX_LETTERS = 40
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw(
    image: Image, boxes: Sequence[Box], title: str = "", colour: tuple[int, int, int] = STUDENT
) -> Image:
    """Outlines keep clear of the text, since a far word has no pixels to spare."""
    canvas, line_px = image.copy(), max(round(max(image.shape) / 1280), 1)
    for box in boxes:
        if box.text:
            left, top = box.quad.min(0).astype(int).tolist()
            corner = (left - line_px, top - 3 * line_px)
            _write(canvas, box.text[:MAX_LETTERS], corner, 0.33 * line_px, colour)
    for box in boxes:
        outline = grow(box.quad, line_px).round().astype(np.int32)
        shade = IGNORED if box.text is None else colour
        cv2.polylines(canvas, [outline], True, shade, line_px, cv2.LINE_AA)
    if title:
        _write(canvas, title, (8 * line_px, 24 * line_px), 0.6 * line_px, colour)
    return canvas


def side_by_side(image: Image, teachers: Sequence[Box], students: Sequence[Box]) -> Image:
    left = draw(image, teachers, f"teacher: {len(teachers)} found", TEACHER)
    right = draw(image, students, f"student: {len(students)} found", STUDENT)
    return np.hstack([left, np.zeros_like(image[:, :4]), right])


def write_overlay(path: Path, images: Iterable[Image], frames_per_second: float) -> None:
    if path.suffix == ".png":
        write_whole(path, cv2.imencode(".png", next(iter(images)))[1].tobytes())
    else:
        write_video(path, images, frames_per_second)


def _write(
    canvas: Image, text: str, corner: tuple[int, int], scale: float, colour: tuple[int, int, int]
) -> None:
    shown, (left, base) = "".join(filter(str.isprintable, text)), corner
    (width, height), _ = cv2.getTextSize(shown, _FONT, scale, 1)
    canvas[
        max(base - height - 1, 0) : max(base + 2, 0), max(left - 1, 0) : max(left + width, 0)
    ] //= 3
    cv2.putText(canvas, shown, corner, _FONT, scale, colour, 1, cv2.LINE_AA)
