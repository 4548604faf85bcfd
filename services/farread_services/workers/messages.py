"""Between the stages' gRPC messages and the library's values. What comes in is checked."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from farread.arrays import Image, Quad
from farread.errors import InputError
from farread.geometry.quads import is_convex, stack
from farread.labels import FrameLabels, Label
from farread.models.protocols import Detection
from farread.tracking.protocols import Trail
from farread.v1 import stages_pb2 as pb
from farread.video.frames import Frames
from farread.video.index import build_index
from farread.video.pictures import read_picture
from farread.video.sources import Source

MAX_COORDINATE_PX = 10**5


def picture_from(content: bytes) -> Image:
    return read_picture(io.BytesIO(content), Path("picture"))


def frames_from(content: bytes) -> Frames:
    source = Source(Path("video"), open=lambda _: io.BytesIO(content))
    return Frames(source, build_index(source))


def quad_from(message: pb.Quad) -> Quad:
    numbers = np.array(message.xy, np.float32)
    if len(numbers) != 8 or not (np.abs(numbers) < MAX_COORDINATE_PX).all():
        raise InputError(f"a quad must be eight numbers below {MAX_COORDINATE_PX:,}")
    return numbers.reshape(4, 2)


def text_quad_from(message: pb.Quad) -> Quad:
    if not is_convex(quad := quad_from(message)):
        raise InputError(f"the quad {quad.tolist()} is not convex and clockwise")
    return quad


def detection_from(message: pb.Detection) -> Detection:
    return Detection(text_quad_from(message.quad), message.score, message.text, message.text_score)


def trail_from(message: pb.Track, frame_count: int) -> Trail:
    start, steps = message.start_frame, message.steps
    confidences = np.array([step.confidence for step in steps], np.float32)
    if not 0 <= start <= frame_count - len(steps):
        raise InputError(f"a track lies outside the clip's {frame_count} frames")
    if not (confidences.any() and (confidences >= 0).all()):
        raise InputError("a track needs a step with a confidence above 0, and none below")
    quads = ((text_quad_from if step.confidence else quad_from)(step.quad) for step in steps)
    carried = frozenset(index for index, step in enumerate(steps, start) if step.carried)
    return Trail(start, stack(quads), confidences, carried)


def labels_from(messages: Iterable[pb.Label]) -> tuple[Label, ...]:
    return tuple(Label(text_quad_from(m.quad), m.track_id, m.text, "given", 1) for m in messages)


def quad_message(quad: Quad) -> pb.Quad:
    return pb.Quad(xy=quad.ravel().tolist())


def detection_message(found: Detection) -> pb.Detection:
    return pb.Detection(
        quad=quad_message(found.quad),
        score=found.score,
        text=found.text,
        text_score=found.text_score,
    )


def track_message(trail: Trail) -> pb.Track:
    steps = (
        pb.Step(
            quad=quad_message(trail.quad_at(index)),
            confidence=trail.confidence_at(index),
            carried=index in trail.carried,
        )
        for index in trail.frames
    )
    return pb.Track(start_frame=trail.start, steps=steps)


def labels_message(frame: FrameLabels) -> pb.FrameLabels:
    labels = (
        pb.Label(
            quad=quad_message(one.quad),
            track_id=one.track_id,
            text=one.text,
            source=one.source,
            confidence=one.confidence,
        )
        for one in frame.labels
    )
    return pb.FrameLabels(labels=labels, ignored=map(quad_message, frame.ignored))
