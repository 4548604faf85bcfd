"""`report.html`: one file that works offline. Every list in it is capped, and so is its size."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath

import jinja2

from farread.evaluation.detection import EQUAL_PRECISION
from farread.evaluation.proof import Proof, Verdict
from farread.evaluation.scorecard import scorecard
from farread.report import wording
from farread.report.advice import advise
from farread.report.doubts import doubtful_strips
from farread.report.plot import delay_chart, training_chart
from farread.report.strips import film_strips
from farread.run.job import Job
from farread.run.results import InputSummary
from farread.run.rounds import Round
from farread.run.scenes import load_held_out, load_scenes
from farread.run.store import Store

STRIP_CLIPS = 8
"""How many training clips are searched for film strips."""

MAX_ROWS = 300
MAX_LETTERS = 200


def render_report(
    job: Job, store: Store, last: Round, inputs: Sequence[InputSummary], verdict: Verdict
) -> str:
    proof, rounds = store.load(last.prove.key, Proof), [last]
    while rounds[0].before:
        rounds.insert(0, rounds[0].before)
    cards = {who: scorecard(getattr(proof, who), "seconds") for who in ("teacher", "student")}
    bands = zip(*(card.stock.by_height for card in cards.values()), strict=True)
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for use, sets in (("training", last.training), ("tuning", last.tuning), ("test", last.proof)):
        for scenes in sets:
            uses[scenes.crop.stretch.recording][use] += 1
    rows = [(row, uses[entry.recording]) for row, entry in zip(inputs, job.inputs, strict=True)]
    gains = [one.student.tuning.progress for one in rounds]
    return _template().render(
        wording=wording,
        job=job,
        last=last,
        verdict=verdict,
        advice=list(advise(last, inputs, verdict)),
        equal_precision=EQUAL_PRECISION,
        bands=[pair for pair in bands if pair[0].words],
        delay_chart=delay_chart(cards),
        training_chart=training_chart(last.student.losses, gains),
        proof_strips=film_strips(load_held_out(store, last.proof), proof),
        doubtful_strips=doubtful_strips(store, last.training),
        training_strips=film_strips(load_scenes(store, last.training[:STRIP_CLIPS])),
        names={entry.recording: name for entry, name in zip(job.inputs, job.names, strict=True)},
        inputs=inputs,
        rows=sorted(rows, key=lambda row: not row[0].damage),
        max_rows=MAX_ROWS,
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("farread.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.filters["short"] = lambda text: text[:MAX_LETTERS] + "…" * (len(text) > MAX_LETTERS)
    environment.filters["file_name"] = lambda path: "/".join(PurePath(path).parts[-2:])
    return environment.get_template("report.html.j2")
