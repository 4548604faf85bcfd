"""What 4K at 60 frames a second costs to label while it is parked, or shows no text.

It renders a minute of each into OUT, with a clock in the corner and a keyframe every second.
"""

import argparse
import contextlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from scoring import rapidocr_models

import farread
from farread.arrays import Image
from farread.recipe import Labelling, Recipe
from farread.rendering.street import Street

SIZE, RATE = (3840, 2160), 60
LOOP_SECONDS, LOOPS = 10, 6
"""Encoding is slow, so the same packets are written several times. Each repeat is a cut."""


def driving(signs: int) -> Iterator[Image]:
    for image, _ in Street(3, frame_count=15 * LOOP_SECONDS, size=(640, 360), signs=signs).frames():
        yield from [cv2.resize(image, SIZE)] * (RATE // 15)


def write(path: Path, images: Iterable[Image], loops: int) -> Path:
    noise = np.random.default_rng(0).integers(6, size=(3, *SIZE[::-1], 3), dtype=np.uint8)
    with av.open(path, "w") as container:
        options = {"preset": "ultrafast", "b": "40M", "g": str(RATE), "coder": "1"}
        stream = container.add_stream("libx264", RATE, options)
        stream.cctx.width, stream.cctx.height = SIZE
        packets = []
        for number, image in enumerate(images):
            shown = cv2.add(image, noise[number % 3])
            cv2.putText(shown, f"REC 11:30:2{number // RATE}", (60, 2110), 0, 2, (255, 255, 255), 4)
            packets += stream.encode(av.VideoFrame.from_ndarray(shown.astype(np.uint8), "bgr24"))
        packets += stream.encode(None)
        for number, packet in enumerate(packets * loops):
            copy = av.Packet(bytes(packet))
            copy.stream, copy.time_base, copy.is_keyframe = (
                stream,
                packet.time_base,
                packet.is_keyframe,
            )
            copy.pts = copy.dts = number
            container.mux(copy)
    return path


def label_seconds(video: Path, recipe: Recipe) -> float:
    detector, reader = (rapidocr_models() / f"PP-OCRv6_{n}_small.onnx" for n in ("det", "rec"))
    start = time.perf_counter()
    with contextlib.suppress(farread.InputError):  # that there is no text
        out = video.with_suffix("")
        farread.label(video, out, teacher=detector, reader=reader, recipe=recipe, progress=False)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    (out := parser.parse_args().out).mkdir()
    parked = write(out / "parked.mp4", [next(driving(7))] * RATE * LOOP_SECONDS, LOOPS)
    textless = write(out / "textless.mp4", driving(0), LOOPS)
    unscouted = write(out / "unscouted.mp4", driving(0), 1)
    start = time.perf_counter()
    with av.open(unscouted) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        sum(1 for _ in container.decode())
    costs = {
        "decoding every frame": (time.perf_counter() - start) / LOOP_SECONDS,
        "parked": label_seconds(parked, Recipe()) / LOOP_SECONDS / LOOPS,
        "textless": label_seconds(textless, Recipe()) / LOOP_SECONDS / LOOPS,
        "unscouted": label_seconds(unscouted, Recipe(Labelling(scout_seconds=0))) / LOOP_SECONDS,
    }
    print("| | seconds a second | against unscouted |\n|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost:.2f} | {cost / costs['unscouted']:.3f} |")


if __name__ == "__main__":
    main()
