"""What a finished run hands over: the student and the report."""

from dataclasses import replace

from farread.evaluation.proof import Proof, Verdict, judge
from farread.models.settings import STOCK
from farread.report.model_card import render_model_card
from farread.report.page import render_report
from farread.run.job import Job
from farread.run.plan import last_round
from farread.run.results import summarise_inputs
from farread.run.rounds import Round
from farread.run.store import Store
from farread.run.student import FILES, StudentCard, student_files


def verdict_of(last: Round, artifacts: Store) -> Verdict:
    return judge(*(artifacts.load(t.key, Proof) for t in (last.prove, last.prove_on_sample) if t))


def hand_over(job: Job, artifacts: Store, folder: Store) -> None:
    """Write both into `folder`, the run's top level. Needs every task done."""
    last, inputs = last_round(job, artifacts), summarise_inputs(job, artifacts)
    verdict = verdict_of(last, artifacts)
    detector, reader = last.prove.student
    card = StudentCard(
        replace(job.detector, model=detector),
        replace(job.reader, model=reader),
        STOCK,
        job.recipe.sampling.deploy_size,
        verdict,
        job.trained_on,
    )
    files = student_files(card, render_model_card(job, last, card, inputs), artifacts)
    for name, content in files.items():
        folder.write(f"student/{name}", content)
    for name in FILES:  # those of an earlier student of another kind
        if name not in files and folder.has(f"student/{name}"):
            folder.delete(f"student/{name}")
    folder.write("report.html", render_report(job, artifacts, last, inputs, verdict).encode())
