import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seenit import Span
from seenit.matching.align import Line, Points, unbroken

speeds, offsets = st.floats(0.5, 2), st.floats(0, 5000)


@given(speeds, offsets, st.integers(0, 1000))
def test_voting_finds_a_line_among_stray_hits(speed, offset, seed):
    dice, times = np.random.default_rng(seed), np.arange(0, 20, 0.5)
    true = np.round((offset + speed * times) * 2) / 2
    refs = np.column_stack([true, dice.uniform(0, 5000, (len(times), 3))]).ravel()
    points = Points(np.arange(len(refs)), times.repeat(4), refs, np.full(len(refs), 0.4))
    line = points.vote(20 * 4)
    assert line.speed == pytest.approx(speed, abs=0.06)
    assert points.run(line, 10).length > 17


@given(speeds, offsets)
def test_fitting_recovers_an_exact_line(speed, offset):
    times = np.linspace(3, 13, 9)
    line = Line(0, 0).fitted(times, offset + speed * times, np.ones(9))
    assert line.to_ref(20) == pytest.approx(offset + speed * 20, abs=0.05)


@given(speeds, offsets, st.floats(0, 60), st.floats(0, 60), st.floats(1, 6000))
def test_a_segment_stays_inside_the_reference(speed, offset, start, length, duration):
    segment = Line(30, offset, speed).segment(Span(start, start + length), duration)
    assert 0 <= segment.ref_start <= segment.ref_end <= duration


def test_a_long_gap_ends_a_run():
    assert unbroken(np.array([0, 1, 5, 7, 8, 20.0]), 6) == Span(5, 8)
