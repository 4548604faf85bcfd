"""The paper's Tables 4 and 5, beside Lucas-Kanade and CSRT, on NAME.mp4 and NAME_GT.xml files.

Every tracker starts from each word's last clear true box. SAM on whole frames is slow, so its rows
use a subset of the words and frames, and every other row is scored on that subset too.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import baselines

from farread.arrays import Floats, Image, Quad
from farread.evaluation.tracking import score_tracking, true_seeds
from farread.formats.boxes import Box, Boxes
from farread.formats.icdar import read_icdar
from farread.recipe import Tracking
from farread.tracking.carriers import published
from farread.tracking.carriers.sam import Sam
from farread.tracking.protocols import Seed
from farread.tracking.trackers import Trackers
from farread.video.frames import Frames
from farread.video.index import build_index
from farread.video.sources import Source

Route = dict[int, Quad]
"""The boxes that a tracker gave for one word before its seed, by frame index."""

PUBLISHED = "carrier alone: core polygon, 16 edges, RANSAC"
MOVERS: dict[str, Callable[[Floats], published.Mover]] = {
    "carrier alone: convex hull": lambda _: baselines.by_convex_hulls(ransac=False),
    "carrier alone: convex hull, RANSAC": lambda _: baselines.by_convex_hulls(ransac=True),
    **{
        f"carrier alone: core polygon, {edges} edges, RANSAC": partial(
            published.by_core_polygons, edges=edges
        )
        for edges in (4, 8, 12, 16, 20)
    },
}


@dataclass
class Row:
    paths: dict[tuple[Path, str], Route] = field(default_factory=dict)
    seconds: float = 0
    whole: bool = True

    @contextmanager
    def timed(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start

    @property
    def ms_a_label(self) -> float:
        return 1000 * self.seconds / max(sum(map(len, self.paths.values())), 1)


def seen(indices: Iterable[int], steps: Iterable[tuple[Quad, float]]) -> Route:
    return {i: quad for i, (quad, confidence) in zip(indices, steps, strict=False) if confidence}


def run_fast(
    rows: dict[str, Row],
    video: Path,
    frames: Frames,
    seeds: dict[str, Seed],
    ours: dict[str, Trackers],
) -> None:
    reach = range(frames.index.frame_count)
    images = [image for _, image in frames.read(reach)]  # decoding is no tracker's cost
    for name, trackers in ours.items():
        with rows[name].timed():
            trails = list(
                trackers.carry(frames, reach, trackers.follow(frames, reach, list(seeds.values())))
            )
        for (word, seed), trail in zip(seeds.items(), trails, strict=True):
            steps = zip(trail.quads, trail.confidences, strict=True)
            rows[name].paths[video, word] = seen(range(trail.start, seed.frame_index), steps)
    peers = {"pyramidal Lucas-Kanade": baselines.lucas_kanade}
    for name, peer in (peers | ({"CSRT": baselines.csrt} if baselines.has_csrt() else {})).items():
        for word, seed in seeds.items():
            with rows[name].timed():
                back = peer(images[seed.frame_index :: -1], seed.quad)
                rows[name].paths[video, word] = seen(range(seed.frame_index - 1, -1, -1), back)


def run_carriers(
    rows: dict[str, Row],
    key: tuple[Path, str],
    frames: Frames,
    seed: Seed,
    sam: Sam,
    stride: int,
    points: Sequence[str],
) -> None:
    def hulls_from(indices: Sequence[int], quad: Quad) -> tuple[list[Floats | None], float]:
        images: list[Image] = [image for _, image in frames.read(indices)]
        start = time.perf_counter()
        return list(published.carrier_hulls(sam, images, quad)), time.perf_counter() - start

    indices = range(seed.frame_index, -1, -stride)
    hulls, seconds = hulls_from(indices, seed.quad)
    for name, mover in MOVERS.items():
        row = rows.setdefault(name, Row(whole=False))
        row.paths[key] = seen(indices[1:], published.carried_quads(seed.quad, hulls, mover))
        # The masks are shared, so a row pays only for those up to where its track ended.
        used = 1 + len(list(published.carried_quads(seed.quad, hulls, mover)))
        row.seconds += seconds * min((used + 1) / max(len(hulls), 1), 1)
    for name in points:
        row = rows.setdefault(f"{name}, then the paper's carrier", Row(whole=False))
        path = {index: quad for index, quad in rows[name].paths[key].items() if index in indices}
        first = min(path, default=seed.frame_index)
        quad, rest = path.get(first, seed.quad), range(first, -1, -stride)
        hulls, seconds = hulls_from(rest, quad) if len(rest) > 1 else ([], 0)
        row.paths[key] = path | seen(rest[1:], published.carried_quads(quad, hulls))
        row.seconds += seconds + len(path) * rows[name].ms_a_label / 1000


def figures(row: Row, truths: dict[Path, Boxes], wanted: dict[tuple[Path, str], range]) -> str:
    clips = []
    for video, truth in truths.items():
        asked = {
            i: [b for b in boxes if i in wanted.get((video, b.object_id), ())]
            for i, boxes in truth.items()
        }
        given = defaultdict(list)
        for (_, word), indices in (
            (key, indices) for key, indices in wanted.items() if key[0] == video
        ):
            for index in row.paths[video, word].keys() & indices:
                given[index].append(Box(word, row.paths[video, word][index], "", 1))
        clips.append((asked, given))
    got = score_tracking(clips)
    return (
        f"{got.auc:.1f} | {got.success:.1f} | {got.precision_20px:.1f} | {got.right:.3f}"
        if got
        else " | | | "
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every-word", type=int, default=6, help="the subset takes one in so many")
    parser.add_argument("--every-frame", type=int, default=3, help="and one frame in so many")
    parser.add_argument(
        "--rescue-calls", type=int, default=16, help="for the row with SAM on crops"
    )
    parser.add_argument("--cotracker", action="store_true", help="add CoTracker3 (non-commercial)")
    args = parser.parse_args()
    settings = {"points (ours)": Tracking()}
    settings |= {"CoTracker3": Tracking(points="cotracker")} if args.cotracker else {}
    points = list(settings)
    settings[f"points (ours), {args.rescue_calls} SAM crops a clip"] = Tracking(
        carrier_calls=args.rescue_calls
    )
    ours = {name: Trackers(tracking) for name, tracking in settings.items()}
    for trackers in ours.values():
        trackers.check()
    sam = Sam(Tracking().carrier_model, published.INPUT_PX)

    rows: dict[str, Row] = defaultdict(Row)
    truths, whole, subset = {}, dict[tuple[Path, str], range](), {}
    for truth_file in sorted(args.data.glob("*_GT.xml")):
        video = truth_file.with_name(truth_file.name.replace("_GT.xml", ".mp4"))
        truths[video] = read_icdar(truth_file)
        frames, seeds = Frames(Source(video), build_index(Source(video))), true_seeds(truths[video])
        run_fast(rows, video, frames, seeds, ours)
        for word, seed in seeds.items():
            if len(whole) % args.every_word == 0:
                subset[video, word] = range(seed.frame_index, -1, -args.every_frame)
                run_carriers(rows, (video, word), frames, seed, sam, args.every_frame, points)
            whole[video, word] = range(seed.frame_index + 1)

    print(f"{len(whole)} words; the subset has {len(subset)}, at one frame in {args.every_frame}\n")
    columns = "AUC | success | precision | right"
    print(f"| tracker | {columns} | subset: {columns} | ms a label | cost |\n|{'---|' * 11}")
    for name, row in rows.items():
        on_all = figures(row, truths, whole if row.whole else {})
        cost = f"{row.ms_a_label:.1f} | 1/{rows[PUBLISHED].ms_a_label / row.ms_a_label:.0f}"
        print(f"| {name} | {on_all} | {figures(row, truths, subset)} | {cost} |")


if __name__ == "__main__":
    main()
