import pytest
from support import box

from farread.evaluation.labels import LabelFigures, score_labels
from farread.evaluation.tracking import score_tracking, true_seeds
from farread.formats.boxes import Box


def word(object_id, quads, hidden=()):
    return {
        i: [Box(object_id, quad, None if i in hidden else "EXIT", 1)] for i, quad in quads.items()
    }


PATH = {index: box(0, 0, 60, 8 + 2 * index) for index in range(6)}


def test_the_seed_is_the_last_clear_box_of_a_word_that_gets_tall_enough():
    assert true_seeds(word("7", PATH, hidden={5}))["7"].frame_index == 4
    assert not true_seeds(word("7", PATH, hidden={3, 4, 5}))


def test_a_perfect_tracker_scores_as_in_lasot():
    figures = score_tracking([(word("7", PATH), word("7", PATH))])
    assert (figures.auc, figures.success, figures.right) == (pytest.approx(95.2, abs=0.05), 100, 1)


def test_a_missing_box_costs_success_and_a_box_on_hidden_text_costs_rightness():
    truth = word("7", {i: quad for i, quad in PATH.items() if i != 1})
    figures = score_tracking([(truth, word("7", PATH, hidden={0}))])
    assert (figures.success, figures.precision_20px, figures.right) == (75, 75, 0.75)


def test_a_loose_label_counts_only_at_the_looser_overlap():
    labels = word("1", {0: box(0, 0, 60, 20), 4: PATH[4], 9: PATH[4]})
    assert score_labels([(word("7", PATH), labels)]) == LabelFigures(1 / 2, 1 / 4, 2 / 3, 0, 1 / 3)
