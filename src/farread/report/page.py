"""`report.html`: one file that works offline."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import jinja2
import numpy as np

from farread.evaluation.detection import FLOOR_PX, Outcome
from farread.evaluation.proof import EQUAL_PRECISION, Proof, Verdict
from farread.geometry.quads import FAR_PX
from farread.models.settings import STOCK
from farread.report import wording
from farread.report.strips import film_strips
from farread.run.job import Job
from farread.run.results import InputSummary
from farread.run.store import Store
from farread.run.tasks import ProveTask
from farread.run.worker import load_held_out, load_scenes
from farread.training.student import Trained

HEIGHT_EDGES_PX = (FLOOR_PX, 6, 8, 10, FAR_PX, 16, 24, np.inf)
STRIP_CLIPS = 8
"""How many training clips are searched for film strips."""

MAX_INPUT_ROWS = 500
LOSS_POINTS = 60


@dataclass(frozen=True)
class HeightBand:
    name: str
    count: int
    teacher: float
    student: float


def render_report(
    job: Job, store: Store, plan: ProveTask, inputs: Sequence[InputSummary], verdict: Verdict
) -> str:
    proof, trained = store.load(plan.key, Proof), store.load(plan.train.key, Trained)
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for use, sets in (
        ("training", plan.train.training),
        ("tuning", plan.train.tuning),
        ("test", plan.proof),
    ):
        for scenes in sets:
            uses[scenes.crop.fuse.detect.recording][use] += 1
    taught = [s for scenes in plan.train.training[:STRIP_CLIPS] for s in load_scenes(store, scenes)]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("farread.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("report.html.j2").render(
        wording=wording,
        zip=zip,
        verdict=verdict,
        equal_precision=EQUAL_PRECISION,
        bands=_height_bands(proof),
        proof_strips=film_strips(load_held_out(store, plan.proof), proof),
        training_strips=film_strips(taught),
        names={entry.recording: name for entry, name in zip(job.inputs, job.names, strict=True)},
        inputs=[
            (row, uses[entry.recording]) for row, entry in zip(inputs, job.inputs, strict=True)
        ],
        set_aside=job.set_aside,
        max_input_rows=MAX_INPUT_ROWS,
        losses=[part.mean() for part in np.array_split(trained.losses, LOSS_POINTS) if len(part)],
        tuning=trained.tuning,
        steps=plan.train.settings.steps,
    )


def _height_bands(proof: Proof) -> list[HeightBand]:
    def found(outcome: Outcome, low: float, high: float) -> list[bool]:
        return [w.is_found(STOCK.min_score) for w in outcome.words if low <= w.height_px < high]

    bands = []
    for low, high in itertools.pairwise(HEIGHT_EDGES_PX):
        if teacher := found(proof.teacher, low, high):
            name = f"{low} px and up" if high == np.inf else f"{low} to {high} px"
            shares = (float(np.mean(hits)) for hits in (teacher, found(proof.student, low, high)))
            bands.append(HeightBand(name, len(teacher), *shares))
    return bands
