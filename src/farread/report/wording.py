"""How figures and verdicts are put, in the terminal and in the report alike."""

from farread.evaluation.proof import Comparison, Verdict
from farread.geometry.quads import FAR_PX

HEADLINES = {
    "better": "The student is better than its teacher",
    "not better": "The student is NOT better than its teacher",
    "unproven": "The student is NOT PROVEN better than its teacher",
}

ADVICE = {
    "better": "Use it in place of the teacher.",
    "not better": "Keep the teacher. Add footage where text comes from far, and learn again.",
    "unproven": "Keep the teacher for now. Add footage with more text, and learn again.",
}


def headline(verdict: Verdict) -> str:
    return f"{HEADLINES[verdict.outcome]}: {verdict.reason}."


def rows(comparison: Comparison) -> list[tuple[str, str, str]]:
    """A figure's name, the teacher's value and the student's."""
    teacher, student = comparison.teacher, comparison.student
    figures = (
        (f"far text found (under {FAR_PX} px)", teacher.far_recall, student.far_recall, "{:.0%}"),
        ("near text found", teacher.near_recall, student.near_recall, "{:.0%}"),
        ("far text found and read", teacher.far_read, student.far_read, "{:.0%}"),
        ("near text found and read", teacher.near_read, student.near_read, "{:.0%}"),
        ("boxes that are right", teacher.precision, student.precision, "{:.0%}"),
        ("delay until first found", teacher.delay_seconds, student.delay_seconds, "{:.2f} s"),
    )
    return [(name, _shown(old, form), _shown(new, form)) for name, old, new, form in figures]


def _shown(value: float | None, form: str) -> str:
    return "n/a" if value is None else form.format(value)
