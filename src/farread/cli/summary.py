"""What a command prints when it is done: what happened, and what to do next."""

import dataclasses
import json
import shlex
from pathlib import Path

from farread.cli.estimates import describe_estimate
from farread.cli.terminal import printable
from farread.forecast.scaling import Estimate
from farread.report import wording
from farread.run.results import Result
from farread.verbs.correcting import Corrections
from farread.verbs.demo import Demo
from farread.verbs.evaluating import Evaluation

MAX_LISTED = 20


def summarise(outcome: Corrections | Demo | Estimate | Result | list[Path] | Evaluation) -> str:
    if isinstance(outcome, Evaluation):
        return json.dumps(dataclasses.asdict(outcome, dict_factory=_rounded))
    if isinstance(outcome, list):
        lines = [f"Wrote {outcome[0]}" + (f" and {len(outcome) - 1} more" if outcome[1:] else "")]
    elif isinstance(outcome, Corrections):
        lines = _corrections(outcome)
    elif isinstance(outcome, Estimate):
        lines = describe_estimate(outcome)
    elif isinstance(outcome, Demo):
        truth = _table("On unseen clips, against exact truth", wording.rows(outcome.on_truth))
        next_step = "Next:    farread learn YOUR_VIDEOS --out run"
        lines = [*_labels(outcome.result), *truth, *_verdict(outcome.result)]
        lines += [f"Video:   {outcome.video}", next_step]
    else:
        lines = [*_labels(outcome), *_proof(outcome), *_verdict(outcome), _next_step(outcome)]
    return "\n".join(map(printable, lines))


def _rounded(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in fields}


def _labels(result: Result) -> list[str]:
    lines = [wording.footage(result.inputs)]
    damaged = [f"  {one.name}: {one.damage}." for one in result.inputs if one.damage]
    skipped = [f"  {one.path}: {one.reason}." for one in result.skipped]
    for title, faults in (("Used in part", damaged), ("Skipped", skipped)):
        if faults:
            lines += [f"{title}: {wording.counted(len(faults), 'file')}.", *faults[:MAX_LISTED]]
            lines += ["  ..."] * (len(faults) > MAX_LISTED)
    return lines


def _corrections(done: Corrections) -> list[str]:
    def boxes(frames: int, labels: int) -> str:
        return f"{wording.counted(frames, 'frame')}, with {wording.counted(labels, 'label')}"

    return [
        f"Corrected: {boxes(done.frames, done.labels)}.",
        *(f"           {name}" for name in done.videos[:MAX_LISTED]),
        f"Dropped:   {wording.counted(done.dropped_tracks, 'track')}.",
        f"Sample:    {boxes(done.sample_frames, done.sample_labels)}.",
        f"Next:      farread train {shlex.quote(str(done.run))}",
    ]


def _proof(result: Result) -> list[str]:
    if (verdict := result.verdict) is None or verdict.stock.teacher.delay_seconds is None:
        return []
    lines = _table("On held-out footage, against its labels", wording.rows(verdict.stock))
    if verdict.by_people:
        lines += _table("On the sample, against people's labels", wording.shares(verdict.by_people))
    return lines


def _table(title: str, figures: list[wording.Row]) -> list[str]:
    rows = [(title, "teacher", "student"), *((f"  {name}", a, b) for name, a, b in figures)]
    return ["", *(f"{name:<40}{teacher:>9}{student:>9}" for name, teacher, student in rows)]


def _verdict(result: Result) -> list[str]:
    if result.verdict is None:
        return []
    lines = ["", wording.headline(result.verdict), wording.advice(result.verdict)]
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
