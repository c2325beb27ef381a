"""Worked examples of the ranking and segment metrics."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seenit.evaluation.benchmark import Pair
from seenit.evaluation.metrics import confusion, curve, mean_ap, micro_ap
from seenit.evaluation.segments import is_placed, segment_curve

TRUTH = [("q1", "a"), ("q2", "b"), ("q3", "c")]


def test_micro_ap_ranks_all_queries_together_and_counts_unscored_copies():
    scores = {("q1", "a"): 0.9, ("q1", "x"): 0.8, ("q2", "b"): 0.3, ("q4", "a"): 0.1}
    assert micro_ap(scores, TRUTH) == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert mean_ap(scores, TRUTH) == pytest.approx((1 + 1 + 0) / 3)


def test_mean_ap_averages_over_a_querys_own_copies_first():
    truth = [("q1", "a"), ("q1", "b"), ("q2", "c")]
    scores = {("q1", "a"): 5, ("q1", "x"): 4, ("q1", "b"): 3, ("q2", "x"): 2, ("q2", "c"): 1}
    assert mean_ap(scores, truth) == pytest.approx(((1 + 2 / 3) / 2 + 1 / 2) / 2)


@pytest.mark.parametrize(
    ("ties", "expected"), [("false_first", (1 / 3 + 2 / 4) / 2), ("grouped", 2 / 4)]
)
def test_ties(ties, expected):
    ranked = curve([0.5] * 4, [True, True, False, False], ties=ties)
    assert ranked.average_precision == pytest.approx(expected)


def test_recall_at_a_precision():
    ranked = curve([5, 4, 3, 2], [True, True, False, True], positives=5)
    assert (ranked.recall_at(0.9), ranked.recall_at(0.75)) == (2 / 5, 3 / 5)
    assert curve([1], [False], positives=1).recall_at(0.9) == 0


@pytest.mark.parametrize("ties", ["false_first", "grouped"])
def test_no_predictions_score_nothing(ties):
    assert micro_ap({}, TRUTH, ties) == mean_ap({}, TRUTH, ties) == 0


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=20))
def test_grouped_ap_is_the_mean_precision_at_each_true_score(rows):
    scores, is_true = map(np.array, zip(*rows, strict=True))
    expected = sum(is_true[scores >= score].mean() for score in scores[is_true])
    grouped = curve(scores, is_true, ties="grouped").average_precision
    assert grouped == pytest.approx(expected / max(1, is_true.sum()))
    assert curve(scores, is_true).average_precision <= grouped + 1e-9


def test_confusion():
    counts = confusion([0.95, 0.9, 0.8, 0.2], [0.91, 0.5, 0.4, 0.3, 0.2, 0.1], 0.9)
    assert (counts.precision, counts.recall, counts.accuracy) == (2 / 3, 2 / 4, 7 / 10)
    assert counts.f1 == pytest.approx(4 / 7)


def segment(*times, score=1.0, reference="r"):
    return Pair("q", reference, *times, score=score)


WHOLE = segment(0, 10, 20, 30)


@pytest.mark.parametrize(
    ("predictions", "expected"),
    [
        ([], 0),
        ([WHOLE], 1),
        ([WHOLE, WHOLE], 1),
        ([segment(0, 3, 20, 23, score=2), segment(3, 10, 23, 30)], 1),
        # Recall is the root of 0.5 x 0.8, at full precision.
        ([segment(0, 5, 20, 28)], 0.4**0.5),
        # Precision is the root of 1/2 x 1/4, at full recall.
        ([segment(0, 20, 0, 40)], 0.125**0.5),
        # The right seconds of the query, but the wrong ones of the reference.
        ([segment(0, 10, 50, 60)], 0),
        ([segment(0, 30, 0, 30, score=2, reference="x"), WHOLE], 1 / 4),
        ([WHOLE, segment(0, 30, 0, 30, score=0.5, reference="x")], 1),
        # Equal scores are one step, in whichever order they are listed.
        ([WHOLE, segment(0, 10, 0, 10, reference="x")], 1 / 2),
        # Half the recall at precision 1, and the other half at 10 of 15 seconds.
        (
            [segment(0, 5, 20, 25, score=3), segment(40, 45, 0, 5, score=2), WHOLE],
            1 / 2 + 1 / 2 * 10 / 15,
        ),
    ],
)
def test_segment_ap(predictions, expected):
    assert segment_curve(predictions, [WHOLE]).average_precision == pytest.approx(expected)


def test_swapped_segments_cover_both_timelines_and_earn_nothing():
    truth = [segment(0, 5, 0, 5), segment(5, 10, 5, 10)]
    swapped = [segment(0, 5, 5, 10), segment(5, 10, 0, 5)]
    assert segment_curve(swapped, truth).average_precision == 0


def test_placing_needs_all_four_ends_among_the_best_segments():
    near, far = segment(0.9, 10, 19.1, 30), segment(0, 10, 20, 31.2)
    assert is_placed([WHOLE], [near, far])
    assert not is_placed([WHOLE], [far, near])
    assert not is_placed([WHOLE, segment(10, 14, 0, 4)], [near])
