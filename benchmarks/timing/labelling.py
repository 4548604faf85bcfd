"""`label` against the teacher's detector on every frame, and how it grows with the footage."""

import time
from collections.abc import Callable
from functools import partial

import farread
from farread.recipe import Recipe
from farread.run.folder import RunFolder
from farread.run.intake import survey, update_job
from farread.run.plan import next_tasks
from farread.run.teacher import find_teacher
from farread.run.worker import Keep, Worker
from farread.video.sifting import open_footage
from farread_services.orders import SERVICES, service_for
from timing.bench import Bench
from timing.interfaces import CommandLine
from timing.meters import command_line, heading, row, seconds
from timing.peers import bare_detector_seconds
from timing.reels import RATE, Reel

WITH_SAM = "[tracking]\ncarrier_calls = 16"


def label(bench: Bench) -> None:
    def compare(name: str, how: str, reel: Reel, work: Callable[[], float]) -> None:
        """The baseline is taken before and after, since a shared machine's pace drifts."""
        bare = partial(bare_detector_seconds, bench.models.detector, reel.some_frames(1)[0])
        before, ours, after = bare(), work(), bare()
        theirs = reel.frame_count * (before + after) / 2
        row(name, how, ours, theirs, ours / theirs, ours * RATE / reel.frame_count)

    heading("label", "footage", "through", "s", "detector's s", "ratio", "against its length")
    for how, interface, name, reel in bench.cases():
        compare(name, how, reel, partial(interface.label, reel.path, bench.new_path()))
    for name in bench.reels if "CLI" in bench.interfaces else ():
        reel, cli, recipe = bench.reel(name), CommandLine(bench.teacher), bench.recipe(WITH_SAM)
        work = partial(cli.label, reel.path, bench.new_path(), recipe)
        compare(name, "CLI, with SAM", reel, work)


def cost(bench: Bench) -> None:
    """Each stage decodes for itself here, as it does in the services."""
    heading("Core-hours for an hour of footage", "footage", *SERVICES)
    for name in bench.reels:
        reel, run = bench.reel(name), RunFolder(bench.new_path())
        footage = survey(open_footage([reel.path], [], ()), progress=False)
        job = update_job(run, footage, find_teacher(str(bench.teacher), None), Recipe(), None)
        spent = dict.fromkeys(SERVICES, 0.0)
        while tasks := next_tasks(job, run.store, "crops"):
            worker, start = (
                Worker(run.store, footage.sources.__getitem__, Keep()),
                time.process_time(),
            )
            worker.do_chain(tasks, lambda _: None)
            spent[service_for(tasks[0])] += time.process_time() - start
        row(name, *(value * RATE / reel.frame_count for value in spent.values()))


def growth(bench: Bench) -> None:
    heading("Ten times the footage", "seconds of 720p", "s", "GB")
    usages = []
    for reel in (bench.reel("720p-long", loops) for loops in (1, 10)):
        options = "--out", bench.new_path(), "--teacher", bench.teacher
        usages.append(usage := command_line("label", reel.path, *options))
        row(reel.frame_count // RATE, usage.seconds, usage.gigabytes)
    one, ten = usages
    row("ratio", ten.seconds / one.seconds, ten.gigabytes / one.gigabytes)

    def estimate() -> None:
        found = farread.estimate(reel.path, bench.new_path(), teacher=bench.teacher, train=False)
        row("--dry-run's estimate, against the run", found.labelling.seconds / ten.seconds, "")

    row("--dry-run's own time, against the run", seconds(estimate) / ten.seconds, "")
