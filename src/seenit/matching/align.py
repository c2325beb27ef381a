"""Lines through the similarity matrix: which moment of a reference each moment of a query is."""

from dataclasses import dataclass

import numpy as np

from seenit.arrays import Floats, Ints, Mask
from seenit.types import Segment, Span

SPEEDS = np.geomspace(0.5, 2, 57)
EXTREME_SPEEDS = np.geomspace(0.25, 4, 113)
NORMAL_SPEED = np.isclose(SPEEDS, 1)
TOLERANCE = 0.8
"""Seconds off a line that a hit may be: the two sides aren't sampled at the same moments."""
LONGEST_GAP = 3.0
VOTING_SECONDS = 20
INERTIA = 0.02
"""The weight of a line's own speed when it is fitted again."""


@dataclass(frozen=True)
class Line:
    """Passes through one moment of each side."""

    query_time: float
    ref_time: float
    speed: float = 1.0

    def to_ref(self, query_time: float) -> float:
        return self.ref_time + (query_time - self.query_time) * self.speed

    def to_query(self, ref_time: float) -> float:
        return self.query_time + (ref_time - self.ref_time) / self.speed

    def fitted(self, query_times: Floats, ref_times: Floats, weights: Floats) -> "Line":
        """The least-squares line, which stays close to this one where the weights are slight."""
        weights = weights + 1e-3
        centre = float(np.average(ref_times, weights=weights))
        time, along = float(np.average(query_times, weights=weights)), ref_times - centre
        slope = (weights @ (along * (query_times - time)) + INERTIA / self.speed) / (
            weights @ along**2 + INERTIA
        )
        # Slow footage would let a fit run off to a speed that nothing else suggests.
        least, most = min(0.45, 0.8 / self.speed), max(2.2, 1.25 / self.speed)
        return Line(time, centre, float(1 / np.clip(slope, least, most)))

    def doubt(self, ref_time: float, ref_times: Floats, weights: Floats) -> float:
        """The standard error of a fitted line at one moment, in units of a full-weight point's."""
        weights = weights + 1e-3
        leverage = (ref_time - self.ref_time) ** 2 / (
            weights @ (ref_times - self.ref_time) ** 2 + INERTIA
        )
        return float(np.sqrt(1 / weights.sum() + leverage))

    def segment(self, span: Span, ref_duration: float) -> Segment:
        """At normal speed if that would move neither end by more than a frame or two."""
        middle = (span.start + span.end) / 2
        speed = 1.0 if abs(self.speed - 1) * span.length < 0.2 else self.speed
        line = Line(middle, self.to_ref(middle), speed)
        ref_start, ref_end = np.clip(
            [line.to_ref(span.start), line.to_ref(span.end)], 0, ref_duration
        )
        return Segment(span.start, span.end, float(ref_start), float(ref_end), speed)


@dataclass(frozen=True)
class Points:
    """The search's hits between one track of a query and one of a reference, by query time."""

    rows: Ints
    """Which of the query's descriptors."""
    query_times: Floats
    ref_times: Floats
    strengths: Floats
    """Similarity, less the query view's bias."""

    def __getitem__(self, chosen: Mask | Ints) -> "Points":
        return Points(*(column[chosen] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.rows)

    def on(self, line: Line) -> Mask:
        along = self.query_times - line.query_time
        off = np.abs(self.ref_times - line.ref_time - along * line.speed)
        return off <= TOLERANCE + 0.01 * np.abs(along)

    def run(self, line: Line, time: float) -> Span:
        """The stretch around a query time in which hits keep to a line with no long gap."""
        return unbroken(self.query_times[self.on(line)], time)

    def best_by_time(self) -> "Points":
        order = np.lexsort((-self.strengths, self.query_times))
        return self[order[np.unique(self.query_times[order], return_index=True)[1]]]

    def vote(self, seed: int) -> Line:
        """The line through one hit that gathers the most strength."""
        start = float(self.query_times[seed]), float(self.ref_times[seed])
        near = self[np.abs(self.query_times - start[0]) <= VOTING_SECONDS]
        off = np.abs(near.ref_times - start[1] - np.outer(SPEEDS, near.query_times - start[0]))
        votes = near.strengths * np.clip(1.5 - off / TOLERANCE, 0, 1)
        moments = np.unique(near.query_times, return_index=True)[1]
        totals = np.maximum.reduceat(votes, moments, axis=1).sum(1) * (1 + 0.03 * NORMAL_SPEED)
        return Line(*start, float(SPEEDS[totals.argmax()]))


def unbroken(times: Floats, time: float, gap: float = LONGEST_GAP) -> Span:
    """The run of `times` that holds `time`."""
    times = np.union1d(times, [time])
    runs = np.concatenate([[0], np.cumsum(np.diff(times) > gap)])
    run = times[runs == runs[np.searchsorted(times, time)]]
    return Span(float(run[0]), float(run[-1]))
