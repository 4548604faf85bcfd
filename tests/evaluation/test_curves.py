import json

import pytest
from hypothesis import given, strategies
from PIL import Image
from support import box, run_farread

import farread
from farread.evaluation.curves import delay_curve
from farread.evaluation.detection import Claim, Outcome, Word
from farread.formats.boxes import Box
from farread.formats.icdar import write_icdar


@pytest.fixture
def files(tmp_path):
    """A word that grows: faint in frame 1, misread in 2 and read in 3. Another is never found."""
    quads = [box(0, 0, 4 * height, height) for height in (5, 7, 11, 20)]
    truth = [[Box("1", quad, "EXIT", 1), Box("2", box(0, 99, 60, 14), "SALE", 1)] for quad in quads]
    found = [
        [Box("1", box(300, 0, 30, 9), "", 0.3)],
        [Box("2", quads[1], "", 0.2)],
        [Box("3", quads[2], "EX1T", 0.6)],
        [Box("4", quads[3], "exit.", 0.9)],
    ]
    for name, frames in (("a_GT.xml", truth), ("a.xml", found)):
        write_icdar(tmp_path / name, enumerate(frames))
    return tmp_path / "a_GT.xml", tmp_path / "a.xml"


def test_evaluate_gives_figures_by_height_and_both_delay_curves_as_json_and_as_a_plot(
    files, tmp_path
):
    done = run_farread("evaluate", "detection", *files, "--plot", tmp_path / "plot.png")
    card = json.loads(done.stdout)
    figures = card["equal_precision"]
    assert [figures[name] for name in ("min_score", "far", "near", "delay", "read_delay")] == [
        0.6,
        0.333,
        0.2,
        3,
        3.5,
    ]
    bands = {
        b["height"]: (b["words"], b["recall"], b["read"], b["precision"])
        for b in figures["by_height"]
    }
    assert bands["6 to 8 px"] == (1, 0, 0, None)
    assert bands["10 to 12 px"] == (1, 1, 0, 1)
    assert [tuple(point.values()) for point in card["detection_curve"]] == [
        (0.9, 0, 3.5),
        (0.6, 0, 3),
        (0.3, 0.333, 3),
        (0.2, 0.25, 2.5),
    ]
    assert [(p["false_alarm_rate"], p["delay"]) for p in card["spotting_curve"]] == [
        (0, 3.5),
        (0.5, 3.5),
        (0.667, 3.5),
        (0.75, 3.5),
    ]
    assert Image.open(tmp_path / "plot.png").size == (1100, 800)


def test_files_are_paired_in_any_letter_case_and_never_swapped(files, tmp_path):
    expected = farread.evaluate("detection", *files)
    with pytest.raises(farread.InputError, match="the truth comes first"):
        farread.evaluate("detection", *files[::-1])
    for path in files:
        path.rename(path.with_suffix(".XML"))
    assert farread.evaluate("detection", tmp_path, tmp_path) == expected


def test_a_detector_that_finds_nothing_still_gets_figures_and_a_plot(files, tmp_path):
    write_icdar(files[1], [])
    card = farread.evaluate("detection", *files, plot=tmp_path / "plot.svg")
    assert (card.equal_precision.min_score, card.stock.far, card.stock.delay) == (None, 0, 4)
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_a_runs_student_is_evaluated_beside_its_teacher(learnt, tmp_path):
    cards = farread.evaluate("student", learnt.run, plot=tmp_path / "plot.pdf")
    assert cards.teacher.stock.far == learnt.verdict.stock.teacher.far_recall
    assert cards.student.stock.delay == learnt.verdict.stock.student.delay_seconds
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


@given(
    strategies.lists(
        strategies.tuples(strategies.none() | strategies.floats(0, 1), strategies.booleans())
    )
)
def test_a_lower_threshold_never_delays_and_reading_never_comes_before_finding(results):
    words = tuple(Word(("clip", n % 3), n, 8, *result) for n, result in enumerate(results))
    outcome = Outcome(words, tuple(Claim(w.score, 8, True) for w in words if w.score is not None))
    found, read = (
        [p.delay for p in delay_curve(outcome, "frames", spotting=s)] for s in (False, True)
    )
    assert found == sorted(found, reverse=True)
    assert all(a <= b for a, b in zip(found, read, strict=True))
