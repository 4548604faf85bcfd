"""`learn`: its time and memory, the quality of what it makes, and the pace of its training."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from scoring import measure, score

import farread
from farread.device import best_device, mixed_precision
from farread.models.pair import ModelPair, find_pair
from farread.models.settings import STOCK
from farread.models.spotter import read_boxes
from farread.recipe import Training
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.scenes import load_scenes
from farread.training.loop import Trainer
from farread.training.teaching import pupil_for
from timing.bench import Bench
from timing.meters import command_line, heading, row, seconds
from timing.peers import bare_detector_seconds

BRIEF = "[training]\nsteps = 48"


def learn(bench: Bench) -> None:
    """It leaves what recipes.py goes on from."""
    train, run = bench.data / "street/train", bench.out / "run"
    usage = command_line("learn", train, "--out", run, "--teacher", bench.teacher)
    farread.export(run, labels := bench.out / "labels")
    heading("learn on street/train", "minutes", "GB", "labels")
    row(usage.seconds / 60, usage.gigabytes, score(bench.scorer, "labels", train, labels))
    _training(run)
    _student(bench, find_pair(str(run / "student"), None))
    before = measure(bench.teacher, bench.data, bench.scorer, bench.out / "teacher")
    after = measure(run / "student", bench.data, bench.scorer, bench.out / "student")
    heading("Its student", "figure", "teacher", "student")
    for name, old in before.items():
        row(name, old, after[name])


def brief_learn(bench: Bench) -> None:
    heading("learn, with 48 steps a round", "footage", "through", "s")
    for how, interface, name, reel in bench.cases():
        row(name, how, interface.learn(reel.path, bench.new_path(), bench.recipe(BRIEF)))


def _training(path: Path) -> None:
    """A whole round. The two take turns, so that the machine's drift hits both."""
    run, settings, device = RunFolder(path), Training(), best_device()
    scenes = load_scenes(run.store, Round(run.read_job(), run.store).training)
    pupil = pupil_for(run.teacher().detector, scenes, settings)
    batch = [torch.from_numpy(part).to(device) for part in pupil[0]]

    def bare_steps() -> Iterator[float]:
        while True:
            with mixed_precision(device):
                loss = pupil.loss(batch)
            torch.autograd.grad(loss, list(pupil.weights.values()))
            yield loss.item()

    steps = {"ours": Trainer(pupil, settings).run(lambda _: None), "bare": bare_steps()}
    counts, turns = {"ours": 20, "bare": 5}, settings.steps // 20
    next(steps["bare"])  # torch's first pass is slow
    pace = dict.fromkeys(steps, 0.0)
    for _, name in itertools.product(range(turns), steps):
        pace[name] += seconds(list, itertools.islice(steps[name], counts[name])) / counts[name]
    heading("Training", "steps a second", "the bare passes'", "ratio")
    row(turns / pace["ours"], turns / pace["bare"], pace["bare"] / pace["ours"])


def _student(bench: Bench, student: ModelPair) -> None:
    heading("A 720p frame", "", "network, ms", "detecting and reading, ms", "reading's share")
    images, pairs = bench.reel("720p-short").some_frames(25), (bench.models, student)
    turns = [[bare_detector_seconds(pair.detector, images[0]) for pair in pairs] for _ in range(5)]
    for who, pair, times in zip(
        ("teacher", "student"), pairs, zip(*turns, strict=True), strict=True
    ):
        (spotter := pair.spotter())(images[0])
        start = time.perf_counter()
        found = [spotter.detector.detect(image, STOCK.min_score) for image in images]
        finding = time.perf_counter() - start
        reading = seconds(list, map(read_boxes, itertools.repeat(spotter.reader), images, found))
        whole = finding + reading
        row(who, 1000 * min(times), 1000 * whole / len(images), reading / whole)
