"""What a finished run hands over: the student and the report."""

from farread.evaluation.proof import Proof, Verdict, judge
from farread.models.pair import ModelPair
from farread.report.page import render_report
from farread.run.job import Job, model_key
from farread.run.results import summarise_inputs
from farread.run.store import Store
from farread.run.student import student_files
from farread.run.tasks import ProveTask
from farread.training.student import Trained


def hand_over(job: Job, artifacts: Store, plan: ProveTask, folder: Store) -> Verdict:
    """Write both into `folder`, the run's top level. Needs the result of `plan`."""
    verdict = judge(artifacts.load(plan.key, Proof))
    detector = artifacts.load(plan.train.key, Trained).detector
    student = ModelPair(detector, artifacts.read(model_key(job.reader)))
    for name, content in student_files(student, verdict, job.trained_on).items():
        folder.write(f"student/{name}", content)
    inputs = summarise_inputs(job, artifacts)
    folder.write("report.html", render_report(job, artifacts, plan, inputs, verdict).encode())
    return verdict
