"""`detect`, `track`, `export` and `evaluate`, and how long commands take to start."""

import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import farread
from farread.evaluation.tracking import true_seeds
from farread.formats import FORMATS
from farread.formats.boxes import Box
from farread.formats.icdar import read_icdar, write_icdar
from farread.recipe import Tracking
from farread.tracking.trackers import Trackers
from farread.video.decode import decode
from farread.video.sources import Source
from timing import peers
from timing.bench import Bench
from timing.interfaces import services
from timing.meters import command_line, heading, row, seconds
from timing.reels import SHORT_FRAMES, Reel, write_looped

CARRIED_FRAMES, CARRIED_WORDS = 15, 2
"""The published tracker takes seconds for a label, so it gets only so much."""


def detect(bench: Bench) -> None:
    heading("detect", "footage", "through", "frames a second", "RapidOCR's", "ratio")
    spot = peers.rapidocr()
    for how, interface, name, reel in bench.cases():
        images = reel.some_frames(15 if name.startswith("720p") else 3)
        spot(images[0])
        theirs = partial(seconds, lambda sample: list(map(spot, sample)), images)
        before, taken, after = theirs(), interface.detect(reel.path, bench.new_path()), theirs()
        ours, peers_pace = reel.frame_count / taken, 2 * len(images) / (before + after)
        row(name, how, ours, peers_pace, ours / peers_pace)

    heading("What they find in 720p-short", "", "far", "near", "precision")
    reel, peers_file = bench.reel("720p-short"), bench.new_path("found.xml")
    peers.write_found(peers_file, spot, reel.some_frames(SHORT_FRAMES))
    (our_file,) = farread.detect(reel.path, bench.new_path(), model=bench.teacher)
    for who, found in (("farread", our_file), ("RapidOCR", peers_file)):
        figures: Any = farread.evaluate("labels", reel.truth, found)
        row(who, figures.far, figures.near, figures.precision)


def track(bench: Bench) -> None:
    heading("track", "footage", "through", "ms a label", "against the carrier tracker")
    carrier_ms = _carrier_ms(bench)
    for how, interface, name, reel in bench.cases():
        seeds, out = _seeds(bench, reel), bench.new_path("tracks.xml")
        taken = interface.track(reel.path, seeds, out)
        if not out.exists():  # the service's answer is not a file
            farread.track(reel.path, seeds, out)
        row(name, how, ms := 1000 * taken / _label_count(out), f"1/{carrier_ms / ms:.0f}")

    heading("Tracking's quality on street/test", "AUC", "success", "precision", "right")
    clips, tracks = bench.data / "street/test", bench.new_path()
    for video in clips.glob("*.mp4"):
        truth = video.with_name(f"{video.stem}_GT.xml")
        farread.track(video, truth, tracks / f"{video.stem}.xml", from_last=True)
    figures: Any = farread.evaluate("tracking", clips, tracks)
    row(figures.auc, figures.success, figures.precision_20px, figures.right)


def _carrier_ms(bench: Bench) -> float:
    reel, seeds = bench.reel("720p-short"), bench.new_path("seeds.xml")
    images = reel.some_frames(SHORT_FRAMES)[-CARRIED_FRAMES:]
    video = write_looped(bench.new_path("end.mp4"), images, 15, 1)
    words = [box for box in read_icdar(reel.truth)[SHORT_FRAMES - 1] if box.text]
    write_icdar(seeds, [(CARRIED_FRAMES - 1, words[:CARRIED_WORDS])])
    times = {}
    for tracker in ("carrier", "default"):
        out = bench.new_path("tracks.xml")
        work = partial(farread.track, video, seeds, out, tracker=tracker)
        if tracker == "carrier":
            Trackers(Tracking("paper")).check()  # loading SAM is no cost of a label
        times[tracker] = ms = 1000 * seconds(work) / _label_count(out)
        row("the same two tracks", f"Python, {tracker}", ms, f"1/{times['carrier'] / ms:.0f}")
    return times["carrier"]


def _seeds(bench: Bench, reel: Reel) -> Path:
    lasts = true_seeds(read_icdar(reel.truth)).items()
    frames = ((seed.frame_index, [Box(word, seed.quad, "word")]) for word, seed in lasts)
    write_icdar(path := bench.new_path("seeds.xml"), frames)
    return path


def _label_count(tracks: Path) -> int:
    return sum(box.text is not None for boxes in read_icdar(tracks).values() for box in boxes)


def export(bench: Bench) -> None:
    heading("export and evaluate", "footage", "what", "CLI, s", "Python, s", "Python, against")
    for name in bench.reels:
        reel, run = bench.reel(name), bench.new_path()
        farread.label(reel.path, run, teacher=bench.teacher)
        decoding = seconds(lambda: sum(f.pixels().size for f in decode(Source(reel.path))))  # noqa: B023
        for format in (one for one in FORMATS if one != "side-by-side"):
            cli = command_line("export", run, "--format", format, "--out", bench.new_path())
            python = seconds(farread.export, run, bench.new_path(), format=format)
            row(name, format, cli.seconds, python, f"{python / decoding:.2f}× decoding")
        (labels,) = farread.export(run, bench.new_path())
        parsing = seconds(ElementTree.parse, labels) + seconds(ElementTree.parse, reel.truth)
        cli = command_line("evaluate", "detection", reel.truth, labels)
        python = seconds(farread.evaluate, "detection", reel.truth, labels)
        row(name, "evaluate", cli.seconds, python, f"{python / parsing:.0f}× a bare parse")


def start(bench: Bench) -> None:
    """`submit` opens and hashes a clip that the gateway has already, and gets its job."""
    heading("Starting", "command", "s, the median of 9", "imports torch")
    video = bench.reel("720p-short").path
    with services(bench.teacher) as stack:
        stack.label(video, bench.new_path())
        submit = ["submit", str(video), "--label-only", "--request-key", "again"]
        farread_ = [sys.executable, "-m", "farread"]
        run = partial(subprocess.run, env=stack.env, check=True, capture_output=True, text=True)
        run([*farread_, *submit, "--wait"])
        for command in ([*farread_, *words] for words in (["--help"], ["status"], submit)):
            imports = run([command[0], "-X", "importtime", *command[1:]]).stderr.split()
            median = statistics.median(seconds(run, command) for _ in range(9))
            row(command[3], median, "torch" in imports)
