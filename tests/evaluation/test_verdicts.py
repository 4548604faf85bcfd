import math

import pytest
from support import box

from farread.evaluation.detection import Claim, Figures, Outcome, Word, match
from farread.evaluation.proof import Proof, judge
from farread.geometry.quads import stack
from farread.labels import Label, Truth
from farread.models.protocols import Detection


def truth(seconds, *quads, ignored=()):
    labels = tuple(Label(quad, number, "EXIT", "given", 1) for number, quad in enumerate(quads))
    return Truth("clip", seconds, labels, stack(ignored), frame_index=30 * seconds)


def test_a_box_is_right_once_excused_on_unscored_text_and_otherwise_false():
    word, speck, region = box(0, 0), box(0, 50, 12, 3), box(100, 100, 90, 60)
    found = [
        Detection(q, s)
        for q, s in (
            (word, 0.9),
            (word, 0.8),
            (speck, 0.7),
            (box(110, 110), 0.7),
            (box(200, 0), 0.6),
        )
    ]
    outcome = match([(truth(0, word, speck, ignored=[region]), found)])
    assert [w.score for w in outcome.words] == [0.9]
    assert [claim.score for claim in outcome.claims if not claim.is_right] == [0.8, 0.6]


def test_figures_count_far_and_near_apart_and_a_miss_costs_a_tracks_whole_life():
    far, near, missed = box(0, 0), box(0, 0, 80, 20), box(0, 100)
    frames = [
        (truth(0, far, missed), [Detection(far, 0.4)]),
        (truth(1, far, missed), [Detection(far, 0.6)]),
        (truth(3, near, missed), [Detection(near, 0.9, "Exit!"), Detection(box(200, 0), 0.7)]),
    ]
    assert match(frames).figures(0.5) == Figures(1 / 5, 1, 2 / 3, (1 + 3) / 2, 0, 1, 60)


def outcome_of(words, false_scores):
    right = [Claim(word.score, 8, True) for word in words if word.score]
    return Outcome(tuple(words), (*right, *(Claim(score, 8, False) for score in false_scores)))


def test_the_threshold_is_the_lowest_that_keeps_the_precision():
    words = tuple(
        Word(("clip", n), 0, 8, score) for n, score in enumerate([0.9, 0.8, 0.7, 0.6, 0.3])
    )
    assert outcome_of(words, (0.85, 0.4, 0.35)).least_score_for(0.8) == 0.6
    assert outcome_of(words, (1.0,) * 9).least_score_for(0.8) == math.inf


def outcome(far_found, near_found=10, false=0, tracks=10, near_read=10):
    """`tracks` far words and ten near ones, of which the first so many are found."""
    far = [Word(("clip", n), 0, 8, 0.8 if n < far_found else None) for n in range(tracks)]
    near = [
        Word(("clip", n), 1, 20, 0.9 if n < near_found else None, n < near_read) for n in range(10)
    ]
    return outcome_of((*far, *near), (0.85,) * false)


@pytest.mark.parametrize(
    ("teacher", "student", "expected", "reason"),
    [
        (outcome(2), outcome(8), "better", "more far text"),
        (outcome(2), outcome(2), "not better", "no more far text"),
        (outcome(2), outcome(8, near_found=8), "not better", "misses near text"),
        (outcome(2), outcome(8, near_read=8), "not better", "misreads near text"),
        (outcome(2), outcome(8, false=9), "not better", "false alarms"),
        (outcome(2), outcome(3), "unproven", "chance"),
        (outcome(0, tracks=3), outcome(3, tracks=3), "unproven", "only 3"),
        (Outcome((), ()), Outcome((), ()), "unproven", "no footage"),
    ],
)
def test_only_a_sure_gain_at_no_cost_is_called_better(teacher, student, expected, reason):
    verdict = judge(Proof(teacher, student))
    assert verdict.outcome == expected
    assert reason in verdict.reason
