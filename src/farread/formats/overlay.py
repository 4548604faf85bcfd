"""Boxes drawn on the frames, as a video or, for a single frame, a picture."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from farread.arrays import Image, Quad, Quads
from farread.atomic import write_whole
from farread.formats.boxes import Box
from farread.geometry.quads import grow, intersections, rectangle, stack
from farread.video.encode import write_video

TEACHER, STUDENT, IGNORED = (40, 170, 255), (120, 255, 60), (170, 170, 170)
MAX_LETTERS = 40
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw(
    image: Image, boxes: Sequence[Box], title: str = "", colour: tuple[int, int, int] = STUDENT
) -> Image:
    """Outlines keep clear of the text, since a far word has no pixels to spare."""
    canvas, line_px = image.copy(), max(round(max(image.shape) / 1280), 1)
    taken, scale = [box.quad for box in boxes], 0.33 * line_px
    for box in boxes:
        if text := "".join(filter(str.isprintable, box.text or ""))[:MAX_LETTERS]:
            size = cv2.getTextSize(text, _FONT, scale, 1)[0]
            taken.append(place := _free_place(box.quad, size, 3 * line_px, stack(taken)))
            _write(canvas, text, tuple(place[3].astype(int).tolist()), scale, colour)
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


def _free_place(quad: Quad, size: Sequence[int], gap_px: int, taken: Quads) -> Quad:
    """For a caption: above the quad, or else below or beside it, wherever it hides least."""
    (left, top), (right, bottom) = quad.min(0) - gap_px, quad.max(0) + gap_px
    width, height = size
    corners = (left, top - height), (left, bottom), (right, top), (left - width, top)
    places = stack(rectangle(x, y, x + width, y + height) for x, y in corners)
    place: Quad = places[intersections(places, taken).sum(1).argmin()]
    return place


def _write(
    canvas: Image, text: str, corner: tuple[int, int], scale: float, colour: tuple[int, int, int]
) -> None:
    left, base = corner
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, 1)
    canvas[
        max(base - height - 1, 0) : max(base + 2, 0), max(left - 1, 0) : max(left + width, 0)
    ] //= 3
    cv2.putText(canvas, text, corner, _FONT, scale, colour, 1, cv2.LINE_AA)
