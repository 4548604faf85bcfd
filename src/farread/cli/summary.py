"""What a command prints when it is done: what happened, and what to do next."""

import dataclasses
import json
import shlex
from pathlib import Path

from farread.cli.terminal import printable
from farread.evaluation.proof import Comparison
from farread.report import wording
from farread.run.results import Result
from farread.verbs.demo import Demo
from farread.verbs.evaluating import Evaluation


def summarise(outcome: Demo | Result | list[Path] | Evaluation) -> str:
    if isinstance(outcome, Evaluation):
        return json.dumps(dataclasses.asdict(outcome, dict_factory=_rounded))
    if isinstance(outcome, list):
        lines = [f"Wrote {outcome[0]}" + (f" and {len(outcome) - 1} more" if outcome[1:] else "")]
    elif isinstance(outcome, Demo):
        truth = _table("On unseen clips, against exact truth", outcome.on_truth)
        next_step = "Next:    farread learn YOUR_VIDEOS --out run"
        lines = [*_labels(outcome.result), *truth, *_verdict(outcome.result), next_step]
    else:
        lines = [*_labels(outcome), *_proof(outcome), *_verdict(outcome), _next_step(outcome)]
    return "\n".join(map(printable, lines))


def _rounded(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in fields}


def _labels(result: Result) -> list[str]:
    inputs = result.inputs
    counts = (
        f"Labelled {sum(one.frames for one in inputs):,} frames: "
        f"{sum(one.tracks for one in inputs):,} tracks and {sum(one.labels for one in inputs):,} "
        f"labels, {sum(one.far_labels for one in inputs):,} of them far."
    )
    damaged = (one for one in inputs if one.damage)
    return [
        counts,
        *(f"{d.name}: {d.damage}; only its first {d.frames:,} frames were used." for d in damaged),
    ]


def _proof(result: Result) -> list[str]:
    if result.verdict is None or result.verdict.stock.teacher.delay_seconds is None:
        return []
    return _table("On held-out footage, against its labels", result.verdict.stock)


def _table(title: str, comparison: Comparison) -> list[str]:
    rows = [
        (title, "teacher", "student"),
        *((f"  {n}", a, b) for n, a, b in wording.rows(comparison)),
    ]
    return ["", *(f"{name:<40}{teacher:>9}{student:>9}" for name, teacher, student in rows)]


def _verdict(result: Result) -> list[str]:
    if result.verdict is None:
        return []
    lines = ["", wording.headline(result.verdict), wording.ADVICE[result.verdict.outcome]]
    return [*lines, "", f"Report:  {result.report}", f"Student: {result.student}"]


def _next_step(result: Result) -> str:
    run = shlex.quote(str(result.run))
    if not result.has_detector:
        return f"Next:    farread export {run} --format deepsolo --out labels"
    if result.verdict is None:
        return f"Next:    farread train {run}   or   farread export {run} --out labels"
    if result.verdict.outcome != "better":
        return f"Next:    farread learn MORE_VIDEOS --out {run}"
    return f"Next:    farread detect VIDEO --model {shlex.quote(str(result.student))} --out found"
