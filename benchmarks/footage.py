"""What 4K at 60 frames a second costs to label while it is parked, or shows no text.

From five seconds of a drive with no signs, it makes a minute of each in OUT,
with a clock in the corner and a keyframe every second.
"""

import argparse
import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from scoring import rapidocr_models
from timing.reels import write_looped

import farread
from farread.arrays import Image
from farread.recipe import Labelling, Recipe
from farread.video.frames import Frames
from farread.video.index import build_index
from farread.video.sources import Source

SIZE, RATE = (3840, 2160), 60
ABOVE_CARS = 0.45
"""Only so much of the top is used, and mirrored to fill the frame: number plates are text."""

LOOP_SECONDS, LOOPS = 10, 6


def to_and_fro(video: Path, start: int) -> Iterator[Image]:
    """Half a loop of the video and then back, enlarged, with frames repeated to fill the rate."""
    frames = Frames(source := Source(video), build_index(source))
    half = RATE * LOOP_SECONDS // 2
    for number in (*range(half), *range(half, 0, -1)):
        image = frames.at(start + int(number / RATE * frames.index.frames_per_second))
        zoom = SIZE[0] / image.shape[1]
        band = cv2.resize(image[: int(len(image) * ABOVE_CARS)], None, fx=zoom, fy=zoom)
        yield cv2.copyMakeBorder(band, 0, SIZE[1] - len(band), 0, 0, cv2.BORDER_REFLECT)


def write(path: Path, images: Iterable[Image], loops: int) -> Path:
    noise = np.random.default_rng(0).integers(6, size=(3, *SIZE[::-1], 3), dtype=np.uint8)

    def filmed(number: int, image: Image) -> Image:
        shown = cv2.add(image, noise[number % 3])
        clock = f"REC 11:30:2{number // RATE}"
        return cv2.putText(shown, clock, (60, 2110), 0, 2, (255, 255, 255), 4)

    return write_looped(path, itertools.starmap(filmed, enumerate(images)), RATE, loops, b="40M")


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
    parser.add_argument("video", type=Path)
    parser.add_argument("--start", type=int, default=0, help="the frame where those seconds start")
    args = parser.parse_args()
    (out := args.out).mkdir()
    driving = partial(to_and_fro, args.video, args.start)
    parked = write(out / "parked.mp4", [next(driving())] * RATE * LOOP_SECONDS, LOOPS)
    textless = write(out / "textless.mp4", driving(), LOOPS)
    unscouted = write(out / "unscouted.mp4", driving(), 1)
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
