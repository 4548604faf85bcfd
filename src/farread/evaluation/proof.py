"""Teacher against student on held-out footage, and the verdict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from farread.evaluation.detection import EQUAL_PRECISION, Figures, Outcome, match
from farread.hardware import in_lanes
from farread.models.settings import STOCK
from farread.models.spotter import Spotter
from farread.sampling.scenes import Scene

MIN_FAR_TRACKS = 5
CONFIDENCE = 0.95
MAX_NEAR_LOSS = 0.05
"""The transcripts, and most near labels, are the teacher's own, which flatters it a little."""

MIN_PRECISION = 0.6
"""Lower than one would ship, because real text that no track reached counts as false here."""


@dataclass(frozen=True)
class Comparison:
    teacher: Figures
    student: Figures


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["better", "not better", "unproven"]
    reason: str
    far_tracks: int
    stock: Comparison
    """At RapidOCR's stock threshold, as a user runs them."""
    equal_precision: Comparison
    """Each at the lowest threshold that keeps `EQUAL_PRECISION`."""
    by_people: Comparison | None = None
    """At the stock threshold, on the sample of frames that people labelled, if there is one."""


@dataclass(frozen=True)
class Proof:
    """The words of the two outcomes are the same, in the same order."""

    teacher: Outcome
    student: Outcome


def prove(teacher: Spotter, student: Spotter, scenes: Sequence[Scene]) -> Proof:
    def outcome(spotter: Spotter) -> Outcome:
        return match(in_lanes(lambda one: (one, spotter(one.crop.image(), min_score=0)), scenes))

    return Proof(outcome(teacher), outcome(student))


def judge(proof: Proof, by_people: Proof | None = None) -> Verdict:
    """People's labels can only overrule: single frames have no tracks to tell gain from chance."""
    verdict = _judge(proof)
    if by_people is None:
        return verdict
    theirs = _judge(by_people)
    verdict = replace(verdict, by_people=theirs.stock)
    if theirs.outcome == "not better" != verdict.outcome:
        return replace(verdict, outcome="not better", reason=f"by people's labels, {theirs.reason}")
    return verdict


def _judge(proof: Proof) -> Verdict:
    teacher_score = proof.teacher.least_score_for(EQUAL_PRECISION)
    student_score = proof.student.least_score_for(EQUAL_PRECISION)
    gains: defaultdict[tuple[str, int], int] = defaultdict(int)
    for before, after in zip(proof.teacher.words, proof.student.words, strict=True):
        if before.is_far:
            gains[before.track] += after.is_found(student_score) - before.is_found(teacher_score)
    stock = Comparison(
        proof.teacher.figures(STOCK.min_score), proof.student.figures(STOCK.min_score)
    )
    equal = Comparison(proof.teacher.figures(teacher_score), proof.student.figures(student_score))

    def verdict(outcome: Literal["better", "not better", "unproven"], reason: str) -> Verdict:
        return Verdict(outcome, reason, len(gains), stock, equal)

    if not proof.teacher.words:
        return verdict(
            "unproven", "no footage was left for a test, apart from text that it learnt from"
        )
    if (stock.student.near_recall or 0) < (stock.teacher.near_recall or 0) - MAX_NEAR_LOSS:
        return verdict("not better", "it misses near text that the teacher finds")
    if (stock.student.near_read or 0) < (stock.teacher.near_read or 0) - MAX_NEAR_LOSS:
        return verdict("not better", "it misreads near text that the teacher reads")
    if len(gains) < MIN_FAR_TRACKS:
        count = f"{len(gains)} of the {MIN_FAR_TRACKS} pieces of far text that a test needs"
        return verdict("unproven", f"the held-out footage has only {count}")
    if (stock.student.far_recall or 0) <= (stock.teacher.far_recall or 0):
        return verdict("not better", "it finds no more far text than the teacher")
    if (stock.student.precision or 0) < MIN_PRECISION or sum(gains.values()) <= 0:
        return verdict("not better", "it finds more far text only by raising more false alarms")
    if not _is_surely_positive(list(gains.values())):
        return verdict("unproven", "it finds more far text, but by so little that it may be chance")
    return verdict("better", "it finds more far text in footage that it never learnt from")


def _is_surely_positive(gains: list[int]) -> bool:
    """Bootstrap over tracks, not frames: the frames of one word rise and fall together."""
    totals = np.random.default_rng(0).choice(gains, (2000, len(gains))).sum(1)
    return bool((totals > 0).mean() >= CONFIDENCE)
