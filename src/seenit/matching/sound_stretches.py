"""Share a query out between the lines found in one reference."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from seenit.matching.sound_lines import Trace
from seenit.matching.sound_score import LEAST_EVIDENCE

STEP = 0.5
"""Seconds of the query that go to one line."""
MASKED = -1.5
"""The most that a step can count against a line, since talk can hide a few seconds altogether."""


def stretches(traces: list[Trace]) -> Iterator[Trace]:
    """The parts of the traces that together have the most evidence, at a price for each part.

    Repetitive music agrees with many lines, but best and longest with the right one.
    """
    group: list[Trace] = []
    end = -np.inf
    for trace in sorted(traces, key=lambda trace: trace.times[0]):
        if group and trace.times[0] > end:
            yield from _shared_out(group, end)
            group = []
        group.append(trace)
        end = max(end, trace.times[-1])
    if group:
        yield from _shared_out(group, end)


def _shared_out(traces: list[Trace], end: float) -> Iterator[Trace]:
    """The Viterbi path over steps of the query, whose states are the traces and no trace."""
    edges = np.arange(traces[0].times[0], end + 2 * STEP, STEP)
    gains: list[dict[int, float]] = [{-1: 0.0} for _ in edges[1:]]
    for number, trace in enumerate(traces):
        first, last = np.searchsorted(edges, trace.times[[0, -1]], "right")
        within = np.maximum(trace.evidence_within(edges[first - 1 : last + 1]), MASKED)
        for step, gain in enumerate(within.tolist(), first - 1):
            gains[step][number] = gain

    totals, sources = {-1: 0.0}, []
    for gain_of in gains:
        leader, before = max(totals, key=totals.__getitem__), totals
        source, totals = {}, {}
        for state, gain in gain_of.items():
            switched = before[leader] - (LEAST_EVIDENCE if state >= 0 else 0)
            stayed = before.get(state, -np.inf)
            source[state] = state if stayed >= switched else leader
            totals[state] = max(stayed, switched) + gain
        sources.append(source)
    path = [max(totals, key=totals.__getitem__)]
    for source in sources[:0:-1]:
        path.append(source[path[-1]])

    for state, same in groupby(range(len(path)), lambda step: path[-1 - step]):
        if state >= 0:
            steps = list(same)
            yield traces[state].between(edges[steps[0]], edges[steps[-1] + 1])
