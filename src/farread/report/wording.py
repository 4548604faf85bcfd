"""How figures and verdicts are put, in the terminal and in the report alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from farread.evaluation.detection import Figures
from farread.evaluation.proof import Comparison, Verdict
from farread.geometry.quads import FAR_PX
from farread.report.verdicts import ADVICE, HEADLINES

if TYPE_CHECKING:
    from farread.run.results import InputSummary

Row = tuple[str, str, str]
"""A figure's name, the teacher's value and the student's."""


def headline(verdict: Verdict) -> str:
    return f"{HEADLINES[verdict.outcome]}: {verdict.reason}."


def advice(verdict: Verdict) -> str:
    return ADVICE[verdict.outcome]


def lead(comparison: Comparison) -> str:
    """How much sooner the student first finds a piece of text."""
    teacher, student = comparison.teacher, comparison.student
    frames = (teacher.delay_frames or 0) - (student.delay_frames or 0)
    seconds = (teacher.delay_seconds or 0) - (student.delay_seconds or 0)
    if abs(frames) < 0.05:
        return "no earlier"
    return f"{abs(frames):.1f} frames ({abs(seconds):.2f} s) {'earlier' if frames > 0 else 'later'}"


def shares(comparison: Comparison) -> list[Row]:
    def shown(one: Figures) -> list[str]:
        values = one.far_recall, one.near_recall, one.far_read, one.near_read, one.precision
        return [_shown(value, "{:.0%}") for value in values]

    names = (
        *(f"far text found (under {FAR_PX} px)", "near text found"),
        *("far text found and read", "near text found and read", "boxes that are right"),
    )
    return list(zip(names, shown(comparison.teacher), shown(comparison.student), strict=True))


def rows(comparison: Comparison) -> list[Row]:
    old, new = comparison.teacher, comparison.student
    delays = (
        ("delay until first found", old.delay_seconds, new.delay_seconds, "{:.2f} s"),
        ("the same, in frames", old.delay_frames, new.delay_frames, "{:.1f}"),
    )
    return [
        *shares(comparison),
        *((n, _shown(a, form), _shown(b, form)) for n, a, b, form in delays),
    ]


def footage(inputs: Sequence["InputSummary"]) -> str:
    parked = sum(one.parked_seconds for one in inputs)
    return (
        f"Labelled {counted(sum(one.frames for one in inputs), 'frame')}: "
        f"{counted(sum(one.tracks for one in inputs), 'track')} and "
        f"{counted(sum(one.labels for one in inputs), 'label')}, "
        f"{sum(one.far_labels for one in inputs):,} of them far."
    ) + f" Nothing moves in {parked:,.0f} s of it, which has no labels." * bool(parked)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _shown(value: float | None, form: str) -> str:
    return "n/a" if value is None else form.format(value)
