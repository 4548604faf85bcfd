"""`report.html`: one file that works offline."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import jinja2
import numpy as np

from farread.evaluation.curves import by_height
from farread.evaluation.detection import EQUAL_PRECISION
from farread.evaluation.proof import Proof, Verdict
from farread.models.settings import STOCK
from farread.report import wording
from farread.report.strips import film_strips
from farread.run.job import Job
from farread.run.results import InputSummary
from farread.run.rounds import Round
from farread.run.scenes import load_held_out, load_scenes
from farread.run.store import Store

STRIP_CLIPS = 8
"""How many training clips are searched for film strips."""

MAX_INPUT_ROWS = 500
LOSS_POINTS = 60


def render_report(
    job: Job, store: Store, last: Round, inputs: Sequence[InputSummary], verdict: Verdict
) -> str:
    proof, rounds = store.load(last.prove.key, Proof), [last]
    while rounds[0].before:
        rounds.insert(0, rounds[0].before)
    losses = last.student.losses
    bands = (by_height(outcome, STOCK.min_score) for outcome in (proof.teacher, proof.student))
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for use, sets in (("training", last.training), ("tuning", last.tuning), ("test", last.proof)):
        for scenes in sets:
            uses[scenes.crop.fuse.detect.recording][use] += 1
    taught = load_scenes(store, last.training[:STRIP_CLIPS])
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
        bands=[pair for pair in zip(*bands, strict=True) if pair[0].words],
        proof_strips=film_strips(load_held_out(store, last.proof), proof),
        training_strips=film_strips(taught),
        names={entry.recording: name for entry, name in zip(job.inputs, job.names, strict=True)},
        inputs=[
            (row, uses[entry.recording]) for row, entry in zip(inputs, job.inputs, strict=True)
        ],
        set_aside=job.set_aside,
        max_input_rows=MAX_INPUT_ROWS,
        losses=[part.mean() for part in np.array_split(losses, LOSS_POINTS) if len(part)],
        steps=len(losses),
        rounds=rounds,
        best=last.best,
        has_new_reader=last.prove.student[1] != last.prove.teacher[1],
    )
