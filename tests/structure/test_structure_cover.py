import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seenit.structure.cover import TMAX, TMIN, candidate_boxes, cover_rates, in_order
from seenit.structure.style import Styles, measure, step_for


def lcss(matches):
    table = np.zeros(np.add(matches.shape, 1), int)
    for (row, column), match in np.ndenumerate(matches):
        table[row + 1, column + 1] = max(
            table[row, column] + match, table[row, column + 1], table[row + 1, column]
        )
    return table[-1, -1]


def walk(seed, length, components=2):
    return np.random.default_rng(seed).normal(0, 0.4, (length, components)).cumsum(0)


lengths, seeds = st.integers(1, 90), st.integers(0, 1000)


@given(seeds, lengths, lengths)
def test_quadratic_intersection_keeps_just_the_boxes_whose_ranges_meet(seed, rows, columns):
    first, second = walk(seed, rows), walk(seed + 1, columns)
    ours, theirs = (np.split(each, range(TMAX, len(each), TMAX)) for each in (first, second))
    expected = {
        (row, column)
        for row, a in enumerate(ours)
        for column, b in enumerate(theirs)
        if (a.min(0) <= b.max(0) + 1).all() and (b.min(0) <= a.max(0) + 1).all()
    }
    assert set(zip(*candidate_boxes(first, second), strict=True)) == expected


@given(seeds, st.floats(0, 1))
def test_the_recursion_never_matches_more_than_lcss_nor_less_than_the_diagonal(seed, density):
    matches = np.random.default_rng(seed).random((8, 8)) < density
    assert max(matches.trace(), matches.any()) <= in_order(matches[..., None])[0] <= lcss(matches)


@given(seeds, lengths)
def test_a_series_covers_itself_and_nothing_far_from_it(seed, length):
    series = walk(seed, length)
    rates = cover_rates(series, series)
    assert (rates.diagonal() == 1).all()
    assert (rates == rates.T).all()
    assert not cover_rates(series, series + 1000).any()


def test_the_cover_rate_is_close_to_exact_lcss():
    first, second = walk(1, 10 * TMAX, 1), walk(2, 10 * TMAX, 1)
    matches = (np.abs(first - second.T) <= 1).reshape(10, TMAX, 10, TMAX)
    exact = [[lcss(matches[row, :, column]) / TMAX for column in range(10)] for row in range(10)]
    assert np.std(exact) > 0.2
    assert np.abs(cover_rates(first, second) - exact).mean() < 0.06


def test_style_follows_the_best_diagonal_and_not_a_corner():
    weights, corner = np.ones((6, 6)), np.zeros((6, 6))
    corner[0, -1] = 1
    assert measure(np.eye(6, k=2), weights) > 0.7
    assert measure(corner, weights) < 0.05
    assert measure(weights, weights) == pytest.approx(1)


def test_style_uses_the_features_that_both_have():
    series = walk(3, 100)
    styles = Styles(
        {"colour": series, "motion": series, "loudness": series},
        {"colour": series[:60], "motion": series[:60] + 1000},
    )
    style, matrix = styles.style(), styles.matrix(0.5)
    assert list(style.features) == ["colour", "motion"]
    assert style.features["motion"] == 0
    assert style.overall == pytest.approx(style.features["colour"] / 2, abs=1e-3)
    assert matrix.values.shape == (100 // TMIN, 60 // TMIN)
    assert 0.3 < matrix.values.diagonal().mean() <= 0.5 + 1e-6


def test_long_videos_get_a_matrix_of_bounded_size():
    assert 86_400 / step_for(10, 86_400) <= 2048
