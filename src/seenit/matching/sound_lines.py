"""Test a guess against all of a reference's strong peaks, and follow it as far as it holds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seenit.arrays import Floats, Ints, Mask
from seenit.soundprint import OCTAVE, Soundprint, hertz, spread

STRONG = 24
"""How many of a reference's peaks in a second are looked for."""
JITTER = 0.008
"""Seconds by which noise typically moves a peak."""
ON_TIME = 0.05
NEARBY = 1.5
"""Seconds either way over which chance is judged."""
STRIDE = 12.0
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

    def query_times(self, ref_times: Floats) -> Floats:
        return (ref_times - self.offset) / self.speed

    @staticmethod
    def fitted(
        times: Floats, ref_times: Floats, speed: float, shift: float, trust: float
    ) -> "Line":
        """Least squares, drawn to `speed` as if by points whose sum of squares is `trust`."""
        time, ref_time = times.mean(), ref_times.mean()
        apart = times - time
        speed = (apart @ (ref_times - ref_time) + trust * speed) / (apart @ apart + trust)
        return Line(float(ref_time - speed * time), float(speed), shift)


@dataclass(frozen=True)
class Trace:
    """One row for each strong peak of the reference along a line, in time order."""

    ref_times: Floats
    pitches: Ints
    levels: Ints
    survival: Floats
    """The chance that a badly damaged copy keeps the peak."""
    times: Floats
    """Where in the query it should be."""
    heard: Mask
    delays: Floats
    """How many seconds later than that it was heard."""
    shifts: Floats
    """How many steps higher it was heard."""
    gains: Floats
    """How many levels louder."""
    query_tracks: Ints
    evidence: Floats
    """The log of how much likelier that outcome is in a copy than by chance."""

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Trace":
        return Trace(*(column[rows] for column in vars(self).values()))

    @staticmethod
    def joined(parts: list["Trace"]) -> "Trace":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Trace(*map(np.concatenate, columns))

    @property
    def total(self) -> float:
        return float(self.evidence.sum())

    def between(self, start: float, end: float) -> "Trace":
        return self[slice(*self.times.searchsorted((start, end)))]

    def evidence_within(self, edges: Floats) -> Floats:
        """The evidence from each of some times to the next."""
        rows = self.times.searchsorted(edges)
        totals = np.append(0, self.evidence[rows[0] : rows[-1]].cumsum())
        within: Floats = np.diff(totals[rows - rows[0]])
        return within

    def best_run(self) -> "Trace":
        """The unbroken part with the most evidence."""
        totals = np.append(0, self.evidence.cumsum())
        end = np.argmax(totals - np.minimum.accumulate(totals))
        return self[totals[: end + 1].argmin() : end]

    def line(self) -> Line:
        """The line through the peaks that speak for it, of which there must be some."""
        good = self[self.evidence > 0]
        speed = np.ptp(self.ref_times) / max(np.ptp(self.times), 1e-9) or 1.0
        shift = float(good.shifts.mean())
        return Line.fitted(good.times + good.delays, good.ref_times, speed, shift, trust=0.1)


def settle(
    query: Soundprint, reference: PeaksBetween, rough: Line, start: float, end: float
) -> Trace | None:
    """The best run from `start` to `end` of the query, on the best line near a rough one."""
    peaks, survival = _strong(reference, rough.ref_time(start), rough.ref_time(end))
    rows, late, sharp, _ = _pairs(query, peaks, rough, slack=4, reach=0.3)
    if not len(rows):
        return None
    times = rough.query_times(peaks.times[rows]) + late
    tilts = np.arange(21)[:, None]
    errors = late - (tilts - 10) * 0.005 * (times - (start + end) / 2)
    cells = (errors / (ON_TIME / 2) + 32).astype(np.intp) + 64 * tilts
    best = np.convolve(np.bincount(cells.ravel()), (1, 1)).argmax()
    agree = (cells[best // 64] == best) | (cells[best // 64] == best - 1)
    shift = rough.shift + float(sharp[agree].mean())
    line = Line.fitted(times[agree], peaks.times[rows[agree]], rough.speed, shift, trust=0.1)
    run = _trace(query, peaks, survival, line).best_run()
    return _trace(query, peaks, survival, run.line()).best_run() if run.total >= HOLDS else None


def follow(query: Soundprint, reference: PeaksBetween, seed: Trace) -> Trace:
    """Extend a run both ways, correcting its line on the way."""
    before, after = (_walk(query, reference, seed, direction) for direction in (-1, 1))
    return Trace.joined([*before[::-1], seed, *after])


def _walk(query: Soundprint, reference: PeaksBetween, seed: Trace, direction: int) -> list[Trace]:
    steps, runs, line, failures = [], [seed], seed.line(), 0.0
    edge = seed.ref_times[-1] + 1e-6 if direction > 0 else seed.ref_times[0]
    first, last = query.times[0] - ON_TIME, query.times[-1] + ON_TIME
    while failures < PATIENCE:
        start, end = sorted((edge, edge + direction * STRIDE))
        start, end = max(start, line.ref_time(first)), min(end, line.ref_time(last))
        if start >= end:
            break
        edge += direction * STRIDE
        steps.append(_trace(query, *_strong(reference, start, end), line))
        run = steps[-1].best_run()
        if run.total >= HOLDS:
            runs.append(run)
            line, failures = Trace.joined(runs[-4:]).line(), 0
        else:
            # A silence in the reference says little against the line.
            failures += 1 if len(steps[-1]) > STRONG else 0.25
    return steps


def _strong(reference: PeaksBetween, start: float, end: float) -> tuple[Soundprint, Floats]:
    """The peaks to look for, and the chance of each to outlast noise or talk as loud as it."""
    peaks = reference(start - 0.5, end + 0.5)
    ranks = peaks.ranks()
    rows = np.flatnonzero((ranks < STRONG) & (peaks.times >= start) & (peaks.times < end))
    peaks = peaks[rows]
    loud = np.sort(peaks.levels)[-len(peaks) // 30 :][:1].astype(float)
    by_level = np.interp(loud - peaks.levels, (0, 15, 40), (0.7, 0.5, 0.1))
    by_rank = np.interp(ranks[rows], (0, 10, STRONG), (0.7, 0.4, 0.1))
    return peaks, (by_level + by_rank) / 2


def _pairs(
    query: Soundprint, peaks: Soundprint, line: Line, slack: float, reach: float
) -> tuple[Ints, Floats, Floats, Ints]:
    """Peaks of the query near to where a line puts the reference's.

    For each pair: the reference's row, seconds late, steps sharp, and the query's level.
    """
    times, pitches = line.query_times(peaks.times), peaks.pitches + line.shift
    near = query.between(times.min(initial=np.inf) - reach, times.max(initial=0) + reach)
    order = near.pitches.argsort(kind="stable")
    leeway = slack + 2 * _pitch_error(pitches)
    lows, highs = near.pitches[order].searchsorted((pitches - leeway, pitches + leeway))
    rows, found = spread(lows, highs - lows)
    found = order[found]
    late = near.times[found] - times[rows]
    is_near = np.abs(late) < reach
    rows, found = rows[is_near], found[is_near]
    return rows, late[is_near], near.pitches[found] - pitches[rows], near.levels[found]


def _pitch_error(pitches: Floats) -> Floats:
    """A peak's frequency is good to about a hertz, which is several steps in the bass."""
    steps: Floats = 1 + OCTAVE / np.log(2) / hertz(pitches)
    return steps


def _timing(late: Floats) -> Floats:
    """Noise moves most peaks a little and the odd one far: a Cauchy density."""
    density: Floats = 1 / (np.pi * JITTER * (1 + (late / JITTER) ** 2))
    return density


def _crowding(query: Soundprint, times: Floats) -> Floats:
    """How many times denser than usual the other peaks are, at the times of some of the query's."""
    ends, lasts, firsts, starts = (
        query.times.searchsorted(times + reach) for reach in (NEARBY, 0.028, -0.028, -NEARBY)
    )
    crowding: Floats = (lasts - firsts - 1) / (ends - starts) * (NEARBY / 0.028)
    return np.maximum(crowding, 1)


def _trace(query: Soundprint, peaks: Soundprint, survival: Floats, line: Line) -> Trace:
    rows, late, sharp, levels = _pairs(query, peaks, line, slack=0, reach=NEARBY)
    in_tune = np.exp(-0.5 * (sharp / _pitch_error(peaks.pitches[rows] + line.shift)) ** 2)
    on_time = np.abs(late) < ON_TIME
    others = np.bincount(rows, in_tune * ~on_time, len(peaks))

    rows, late = rows[on_time], late[on_time]
    heard = np.zeros(len(peaks), bool)
    delays, sharps, gains, fits = np.zeros((4, len(peaks)))
    gains[rows] = levels[on_time].astype(float) - peaks.levels[rows]
    heard[rows], delays[rows], sharps[rows] = True, late, sharp[on_time]
    fits[rows] = in_tune[on_time] * _timing(late)
    # Music in the same key comes back to the same pitches, and at the same tempo to the same beats.
    times = line.query_times(peaks.times)
    chance = (others + 0.5) / (2 * NEARBY)
    chance[rows] *= _crowding(query, times[rows] + late)
    evidence = np.log(1 - survival + survival * fits / chance)
    return Trace(
        ref_times=peaks.times,
        pitches=peaks.pitches,
        levels=peaks.levels,
        survival=survival,
        times=times,
        heard=heard,
        delays=delays,
        shifts=line.shift + sharps,
        gains=gains,
        query_tracks=np.full(len(peaks), query.tracks[0]),
        evidence=evidence,
    )
