"""Compare the recipes over three seeds, and the default with each ingredient taken out.

It goes on from the folder that speed.py made: every row starts from that run's first labels, and
trains for as many steps. Finished rows are kept, so a repeat goes on and prints them all.
"""

import argparse
import json
import os
import re
import shutil
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from scoring import FIGURES, measure, parser_for
from timing.meters import command_line

from farread.formats.icdar import read_icdar
from farread.geometry.quads import stack
from farread.labels import FrameLabels, Label
from farread.recipe import NAMED, Labelling, Reading, Recipe, Sampling, Tracking
from farread.run.folder import RunFolder
from farread.run.rounds import Round
from farread.run.store import encode

DEFAULT, TRUE_LABELS = Recipe(), "true labels, one round (a diagnosis)"
COLUMNS = ("far", "near", "delay", "read_far", "read_near", "stills at 1", "stills at 0.4")


def trained_with(recipe: Recipe, **changes: Any) -> Recipe:
    return replace(recipe, training=replace(recipe.training, **changes))


ONE_ROUND = replace(trained_with(DEFAULT, steps=DEFAULT.rounds * DEFAULT.training.steps), rounds=1)
RECIPES = {"augment": NAMED["augment"], "paper": NAMED["paper"], "default": DEFAULT}
VARIANTS = {
    "paper without EMA": trained_with(NAMED["paper"], ema_decay=0.0),
    "default without tracks: our best augmentation": replace(
        ONE_ROUND, sampling=Sampling("detected")
    ),
    "default without rounds": ONE_ROUND,
    "default without blending": trained_with(DEFAULT, teacher_share=0.0),
    "default without replay": trained_with(DEFAULT, replay_share=0.0),
    "default without varied tiles": trained_with(DEFAULT, pictures="plain"),
    "default without training the reader": replace(DEFAULT, reading=Reading(step_share=0.0)),
    TRUE_LABELS: ONE_ROUND,
}


def put_in_truth(run: RunFolder) -> None:
    """In place of the training clips' labels, which shows what perfect labelling would give."""
    job = run.read_job()
    videos = {entry.recording: Path(entry.path) for entry in job.inputs}
    for scenes in Round(job, run.store).training:
        fuse, video = scenes.labels.fuse, videos[scenes.crop.stretch.recording]
        truth, frames = read_icdar(video.with_name(f"{video.stem}_GT.xml")), []
        for frame in run.store.load(fuse.key, list[FrameLabels]):
            boxes = truth.get(frame.frame_index, ())
            words = (Label(b.quad, int(b.object_id), b.text, "given", 1) for b in boxes if b.text)
            hidden = stack(box.quad for box in boxes if not box.text)
            frames.append(FrameLabels(frame.frame_index, tuple(words), hidden, frame.looked_at))
        run.store.write(fuse.key, encode(frames))
        run.store.delete(scenes.crop.key)


def run_row(name: str, seed: int, args: argparse.Namespace) -> None:
    if (found := folder_of(name, seed, args.out)).joinpath(FIGURES).exists():
        return
    run, recipe = found / "run", trained_with((RECIPES | VARIANTS)[name], seed=seed)
    if not run.exists():  # links will do, since a run's files are replaced and never changed
        shutil.copytree(
            args.out / "run", run, ignore=shutil.ignore_patterns("lock"), copy_function=os.link
        )
    shared = replace(recipe, labelling=Labelling(), tracking=Tracking())
    (found / "recipe.toml").write_bytes(msgspec.toml.encode(shared))
    if name == TRUE_LABELS:
        put_in_truth(RunFolder(run))
    command_line("train", run, "--recipe", found / "recipe.toml")
    measure(run / "student", args.data, args.scorer, found)


def folder_of(name: str, seed: int, out: Path) -> Path:
    done_by_learning = {("teacher", 0): "teacher", ("default", 0): "student"}
    return out / done_by_learning.get((name, seed), re.sub(r"\W+", "-", f"{name} {seed}"))


def print_table(rows: list[tuple[str, int]], out: Path) -> None:
    results = defaultdict(list)
    for name, seed in rows:
        if (path := folder_of(name, seed, out) / FIGURES).exists():
            results[name].append(json.loads(path.read_text()))
    print("| row | seeds |", " | ".join(COLUMNS), "|\n|" + "---|" * (2 + len(COLUMNS)))
    for name, seeds in results.items():
        cells = []
        for column in COLUMNS:
            values, digits = [figures[column] for figures in seeds], 1 if column == "delay" else 3
            spread = f" ± {statistics.stdev(values):.{digits}f}" if values[1:] else ""
            cells.append(f"{statistics.mean(values):.{digits}f}{spread}")
        print(f"| {name} | {len(seeds)} |", " | ".join(cells), "|")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="*", metavar="ROW", help="run only these rows")
    parser.add_argument("--jobs", type=int, default=1, help="how many rows run at once")
    args = parser.parse_args()
    if not (args.out / "student" / FIGURES).exists():
        parser.error("run speed.py with the same --out first")
    rows = [("teacher", 0), *((name, 0) for name in RECIPES | VARIANTS)]
    rows += [(name, seed) for seed in range(1, args.seeds) for name in RECIPES]
    wanted = (row for row in rows if args.only is None or row[0] in args.only)
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(lambda row: run_row(row[0], row[1], args), wanted))
    print_table(rows, args.out)


if __name__ == "__main__":
    main()
