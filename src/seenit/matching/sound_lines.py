"""Test a guess against all of a reference's strong peaks, and follow it as far as it holds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seenit.arrays import Floats, Ints, Mask
from seenit.soundprint import LOWEST_HZ, OCTAVE, Soundprint, spread

STRONG = 20
"""How many of a reference's peaks in a second a copy is expected to keep."""
ON_TIME = 0.04
NEARBY = 1.5
"""Seconds either way over which chance is judged."""
SURVIVAL = 0.3
"""The share of strong peaks that the worst copy worth finding keeps."""
STRIDE = 8.0
HOLDS = 10.0
"""Evidence that shows a line to go on."""
PATIENCE = 2
"""Strides without it, after which a line has ended."""

PeaksBetween = Callable[[float, float], Soundprint]


@dataclass(frozen=True)
class Line:
    """Second `t` of the query is second `offset + speed * t` of the reference."""

    offset: float
    speed: float
    shift: float
    """How many steps higher the query's pitch is."""

    def ref_time(self, time: float) -> float:
        return self.offset + self.speed * time


@dataclass(frozen=True)
class Trace:
    """One row for each strong peak of the reference along a line, in time order."""

    times: Floats
    """Where in the query the peak should be."""
    delays: Floats
    """How many seconds later than that it was heard."""
    ref_times: Floats
    pitches: Ints
    shifts: Floats
    heard: Mask
    evidence: Floats
    """The log of how much likelier that outcome is in a copy than by chance."""

    def __getitem__(self, rows: Mask | slice) -> "Trace":
        return Trace(*(column[rows] for column in vars(self).values()))

    @staticmethod
    def joined(parts: list["Trace"]) -> "Trace":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Trace(*map(np.concatenate, columns))

    def between(self, start: float, end: float) -> "Trace":
        return self[slice(*np.searchsorted(self.times, (start, end)))]

    def evidence_within(self, edges: Floats) -> Floats:
        """The evidence from each of some times to the next."""
        rows = np.searchsorted(self.times, edges)
        totals = np.append(0, np.cumsum(self.evidence[rows[0] : rows[-1]]))
        return np.diff(totals[rows - rows[0]])

    def best_run(self) -> "Trace":
        """The unbroken part with the most evidence."""
        totals = np.append(0, np.cumsum(self.evidence))
        end = np.argmax(totals - np.minimum.accumulate(totals))
        return self[np.argmin(totals[: end + 1]) : end]

    @property
    def total(self) -> float:
        return float(self.evidence.sum())

    def line(self) -> Line:
        heard = self[self.heard]
        return fitted(heard.times + heard.delays, heard.ref_times, 1.0, float(heard.shifts.mean()))


def fitted(
    times: Floats, ref_times: Floats, speed: float, shift: float, trust: float = 1e-6
) -> Line:
    """Least squares, drawn to `speed` as if by points with `trust` as their sum of squares."""
    time, ref_time = times.mean(), ref_times.mean()
    apart = times - time
    speed = (apart @ (ref_times - ref_time) + trust * speed) / (apart @ apart + trust)
    return Line(float(ref_time - speed * time), float(speed), shift)


def settle(
    query: Soundprint, reference: PeaksBetween, rough: Line, start: float, end: float
) -> Trace:
    """The best run from `start` to `end` of the query, on the best line near a rough one."""
    strong = _strong(reference, rough.ref_time(start), rough.ref_time(end))
    rows, late, sharp = _pairs(query, strong, rough, slack=4, reach=0.3)
    if not len(rows):
        return _trace(query, strong[:0], rough)
    times = (strong.times[rows] - rough.offset) / rough.speed + late
    tilts = np.linspace(-0.05, 0.05, 15)[:, None]
    errors = late - tilts * (times - (start + end) / 2)
    cells = (errors / ON_TIME + 32).astype(np.intp) + 64 * np.arange(len(tilts))[:, None]
    counts = np.bincount(cells.ravel())
    best = np.argmax(np.convolve(counts, (1, 1)))
    agree = ((cells == best) | (cells == best - 1)).any(axis=0)
    shift = rough.shift + float(np.median(sharp[agree]))
    line = fitted(times[agree], strong.times[rows[agree]], rough.speed, shift, trust=0.1)
    run = _trace(query, strong, line).best_run()
    return _trace(query, strong, run.line()).best_run() if run.total >= HOLDS else run


def follow(query: Soundprint, reference: PeaksBetween, seed: Trace) -> Trace:
    """Extend a run both ways, correcting its line on the way."""
    return Trace.joined(
        [*_walk(query, reference, seed, -1)[::-1], seed, *_walk(query, reference, seed, 1)]
    )


def _walk(query: Soundprint, reference: PeaksBetween, seed: Trace, direction: int) -> list[Trace]:
    steps, runs, line, failures = [], [seed], seed.line(), 0.0
    edge = seed.ref_times[-1] + 1e-6 if direction > 0 else seed.ref_times[0]
    while failures < PATIENCE:
        if not line.ref_time(query.times[0] - 1) < edge < line.ref_time(query.times[-1] + 1):
            break
        start, end = sorted((edge, edge + direction * STRIDE))
        edge += direction * STRIDE
        steps.append(_trace(query, _strong(reference, start, end), line))
        run = steps[-1].best_run()
        if run.total >= HOLDS:
            runs.append(run)
            line, failures = Trace.joined(runs[-6:]).line(), 0
        else:
            # A silence in the reference says little against the line.
            failures += 1 if len(steps[-1].times) > STRONG else 0.25
    return steps


def _strong(reference: PeaksBetween, start: float, end: float) -> Soundprint:
    peaks = reference(start - 0.5, end + 0.5)
    return peaks[peaks.ranks() < STRONG].between(start, end)


def _pairs(
    query: Soundprint, strong: Soundprint, line: Line, slack: float, reach: float
) -> tuple[Ints, Floats, Floats]:
    """Peaks of the query at the pitch of a strong one: its row, seconds late and steps sharp."""
    times, pitches = (strong.times - line.offset) / line.speed, strong.pitches + line.shift
    near = query.between(times.min(initial=np.inf) - reach, times.max(initial=0) + reach)
    order = np.argsort(near.pitches, kind="stable")
    near_times, near_pitches = near.times[order], near.pitches[order]
    # A peak's frequency is good to a couple of hertz, which is many steps in the bass.
    leeway = slack + 2 + 2 * OCTAVE / np.log(2) / (LOWEST_HZ * np.exp2(pitches / OCTAVE))
    lows, highs = (np.searchsorted(near_pitches, pitches + side * leeway) for side in (-1, 1))
    rows, found = spread(lows, highs - lows)
    late = near_times[found] - times[rows]
    is_near = np.abs(late) < reach
    rows, found = rows[is_near], found[is_near]
    return rows, late[is_near], near_pitches[found] - pitches[rows]


def _trace(query: Soundprint, strong: Soundprint, line: Line) -> Trace:
    rows, late, sharp = _pairs(query, strong, line, slack=0, reach=NEARBY)
    times = (strong.times - line.offset) / line.speed
    heard, shifts = np.zeros(len(strong), bool), np.full(len(strong), line.shift)
    on_time = np.abs(late) < ON_TIME
    heard[rows[on_time]] = True
    delays = np.zeros(len(strong))
    delays[rows[on_time]] = late[on_time]
    shifts[rows[on_time]] += sharp[on_time]
    # Music in the same key keeps coming back to the same pitches, so chance is judged by pitch.
    others = np.bincount(rows[~on_time], minlength=len(strong))
    chance = np.minimum((others + 1) * ON_TIME / NEARBY, 1)
    evidence = np.log(1 - SURVIVAL + heard * SURVIVAL / chance)
    return Trace(times, delays, strong.times, strong.pitches, shifts, heard, evidence)
