"""Share a query out between the lines found in one reference."""

from collections.abc import Iterator

import numpy as np

from seenit.arrays import Floats
from seenit.matching.sound_lines import Trace
from seenit.matching.sound_score import LEAST_EVIDENCE

STEP = 0.5
"""Seconds of the query that go to one line."""
NOTHING = -1
BRIDGED = 6.0
"""Talk can drown a line for this many seconds without ending its stretch."""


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


def _shared_out(traces: list[Trace], end: float) -> list[Trace]:
    edges = np.arange(traces[0].times[0], end + 2 * STEP, STEP)
    parts: list[tuple[int, float, float]] = []
    for start, stop, state in zip(edges, edges[1:], _best_path(traces, edges), strict=False):
        if state != NOTHING:
            goes_on = parts and parts[-1][0] == state and start - parts[-1][2] <= BRIDGED
            parts.append((state, parts.pop()[1] if goes_on else start, stop))
    return [traces[state].between(start, stop) for state, start, stop in parts]


def _best_path(traces: list[Trace], edges: Floats) -> list[int]:
    """The trace that has each step, by Viterbi's algorithm."""
    gains: list[dict[int, float]] = [{NOTHING: 0.0} for _ in edges[1:]]
    for number, trace in enumerate(traces):
        first, last = np.searchsorted(edges, trace.times[[0, -1]], "right")
        within = trace.evidence_within(edges[first - 1 : last + 1])
        for step, gain in enumerate(within.tolist(), first - 1):
            gains[step][number] = gain

    totals, sources = {NOTHING: 0.0}, []
    for gain_of in gains:
        leader, before = max(totals, key=totals.__getitem__), totals
        source, totals = {}, {}
        for state, gain in gain_of.items():
            switched = before[leader] - (LEAST_EVIDENCE if state != NOTHING else 0)
            stayed = before.get(state, -np.inf)
            source[state] = state if stayed >= switched else leader
            totals[state] = max(stayed, switched) + gain
        sources.append(source)
    path = [max(totals, key=totals.__getitem__)]
    for source in sources[:0:-1]:
        path.append(source[path[-1]])
    return path[::-1]
