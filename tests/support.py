"""Small things that tests build their cases from."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import rapidocr
from hypothesis import strategies

from farread.geometry.quads import clockwise, rectangle
from farread.models.protocols import Detection
from farread.rendering.street import FRAMES_PER_SECOND, Street
from farread.tracking.protocols import Trail
from farread.tracking.seeds import Sighting
from farread.tracking.tracks import Track
from farread.video.encode import write_video
from farread.video.frames import Frames
from farread.video.index import build_index
from farread.video.sources import find_sources

PP_OCR = Path(rapidocr.__file__).with_name("models")
PP_OCR_DETECTOR = PP_OCR / "PP-OCRv6_det_small.onnx"
PP_OCR_READER = PP_OCR / "PP-OCRv6_rec_small.onnx"

text_boxes = strategies.builds(
    lambda x, y, height, aspect, angle: clockwise(
        cv2.boxPoints(((x, y), (height * aspect, height), angle))
    ),
    *(
        strategies.floats(low, high)
        for low, high in ((0, 200), (0, 200), (5, 60), (1, 8), (-40, 40))
    ),
)


def box(x, y, width=40, height=10):
    return rectangle(x, y, x + width, y + height)


def sighting(frame_index, quad, text="EXIT", text_score=0.99):
    return Sighting(frame_index, Detection(quad, 0.9, text, text_score), legible=bool(text))


def track(start, quads, readings=(), gaps=()):
    """A track through `quads` from frame `start`, unseen in the frames `gaps`."""
    confidences = [0 if start + n in gaps else 0.9 for n in range(len(quads))]
    trail = Trail(start, np.stack(quads), np.float32(confidences))
    return Track(readings[0] if readings else sighting(start, quads[0], ""), trail, tuple(readings))


def write_street(path, seed, **options):
    """Render a clip to `path`, and give each frame's truth."""
    images, truths = zip(*Street(seed, **options).frames(), strict=True)
    write_video(path, images, FRAMES_PER_SECOND)
    return truths


def open_frames(path, **options):
    (source,) = find_sources([path])
    return Frames(source, build_index(source), **options)


def farread_command(*arguments):
    return [sys.executable, "-m", "farread", *map(str, arguments)]


def run_farread(*arguments, **options):
    return subprocess.run(farread_command(*arguments), capture_output=True, text=True, **options)


def read_xml(path):
    """{frame ID: [(object ID, transcription, quad)]}, by no code of the product's."""
    return {
        int(frame.get("ID")): [
            (
                int(node.get("ID")),
                node.get("Transcription"),
                np.float32([[p.get("x"), p.get("y")] for p in node]),
            )
            for node in frame
        ]
        for frame in ElementTree.parse(path).getroot()
    }
