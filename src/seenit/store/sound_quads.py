"""Hash groups of four peaks by their shape, which changes of tempo and pitch leave alone.

A quad is a root and three higher peaks near it. Its shape is the three intervals above the root,
and where each of the four falls between the first and the last in time. A library keeps few quads
and a query tries many, so a quad is still found when noise or talk adds stronger peaks.
"""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.soundprint import OCTAVE, Soundprint, strongest_of_each

INTERVAL = OCTAVE // 36
"""A third of a semitone, which puts the intervals of most music in the middle of a cell."""
WIDEST = 2 * OCTAVE
REACH = 0.6
"""Seconds from a root to its partners."""
SHORTEST = 0.25
PLACES = 5
"""How many places in time a peak can have within its quad."""
PITCH_DOUBT = 1.5
TIME_DOUBT = 0.01
"""A query's peak this near to the next cell, in steps or seconds, is tried in both."""

# The three intervals rise, so the combinatorial number system packs them without gaps.
_INTERVAL_TERMS = [
    np.array([comb(cell, order) * PLACES**4 for cell in range(WIDEST // INTERVAL + 2)])
    for order in (1, 2, 3)
]
_PLACE_TERMS = [np.arange(PLACES) * PLACES**power for power in range(4)]


@dataclass(frozen=True)
class Density:
    roots: int
    """A second."""
    partners: int
    """For each root."""
    quads: int
    """A second."""
    tries_neighbours: bool


STORED = Density(roots=20, partners=5, quads=50, tries_neighbours=False)
SOUGHT = Density(roots=36, partners=8, quads=800, tries_neighbours=True)


@dataclass(frozen=True)
class Quads:
    shapes: Ints
    """Under 2 ** 26."""
    pitches: Ints
    """Of the root."""
    times: Floats
    """Halfway from the first peak to the last."""
    spans: Floats
    """Seconds from the first peak to the last."""


def find_quads(peaks: Soundprint, start: float, end: float, density: Density) -> Quads:
    """The quads of a single track whose roots are from `start` up to `end`."""
    times, pitches = _groups(peaks.between(start - 2, end + 2), start, end, density)
    first, spans = times.min(axis=0), np.ptp(times, axis=0)
    per_second = (PLACES - 1) / spans
    values = [*((pitches[1:] - pitches[0]) / INTERVAL), *((times - first) * per_second)]
    doubts = [PITCH_DOUBT / INTERVAL] * 3 + [TIME_DOUBT * per_second] * 4

    rows, shapes = np.arange(len(spans)), np.zeros(len(spans), np.int64)
    for value, doubt, terms in zip(values, doubts, _INTERVAL_TERMS + _PLACE_TERMS, strict=True):
        cells = np.rint(value).astype(np.intp)
        is_unsure = (np.abs(value - cells) > 0.5 - doubt) & density.tries_neighbours
        unsure = np.flatnonzero(is_unsure[rows])
        again = rows[unsure]
        neighbours = cells[again] + np.where(value[again] > cells[again], 1, -1)
        shapes = np.append(shapes + terms[cells][rows], shapes[unsure] + terms[neighbours])
        rows = np.append(rows, again)
    return Quads(shapes, pitches[0][rows], (first + spans / 2)[rows], spans[rows])


def _groups(peaks: Soundprint, start: float, end: float, density: Density) -> tuple[Floats, Ints]:
    """The times and pitches, each [4, quads] from the root up, of each second's strongest."""
    roots = np.flatnonzero(
        (peaks.ranks() < density.roots) & (peaks.times >= start) & (peaks.times < end)
    )
    partners, levels = _partners(peaks, roots, density.partners)
    picks = np.array(list(combinations(range(density.partners), 3))).T
    members = np.stack([np.repeat(roots, picks.shape[1]), *(partners[:, p].ravel() for p in picks)])
    levels = np.stack([peaks.levels[members[0]], *(levels[:, pick].ravel() for pick in picks)])
    times, pitches, weakest = peaks.times[members], peaks.pitches[members], levels.min(axis=0)

    is_later = times[1:] > times[:-1]
    is_sweep = is_later.all(axis=0) | ~is_later.any(axis=0)
    is_distinct = (np.diff(pitches, axis=0) > INTERVAL).all(axis=0)
    fit = np.flatnonzero(
        (weakest > 0) & is_distinct & ~is_sweep & (np.ptp(times, axis=0) > SHORTEST)
    )
    strengths = (4 * weakest + levels.sum(axis=0, dtype=np.int16))[fit]
    best = fit[strongest_of_each(np.floor(times[0][fit]), strengths, density.quads)]
    return times.take(best, axis=1), pitches.take(best, axis=1)


def _partners(peaks: Soundprint, roots: Ints, count: int) -> tuple[Ints, Ints]:
    """[roots, count] rows and levels of the strongest partners, by pitch. Level 0 marks none."""
    slots = 88
    near = np.searchsorted(peaks.times, peaks.times[roots] - REACH)[:, None] + np.arange(slots)
    last = np.searchsorted(peaks.times, peaks.times[roots] + REACH)[:, None]
    above = peaks.pitches.take(near, mode="clip") - peaks.pitches[roots, None]
    is_near = (near < last) & (above > INTERVAL) & (above < WIDEST)
    levels = (peaks.levels.take(near, mode="clip") * is_near).astype(np.int32)
    # With the slot in the key there are no ties, which different processors would sort differently.
    best: Ints = np.sort(levels * slots + np.arange(slots, dtype=np.int32))[:, -count:] % slots
    by_pitch = np.argsort(np.take_along_axis(above, best, 1), kind="stable")
    best = np.take_along_axis(best, by_pitch, 1)
    rows = np.minimum(np.take_along_axis(near, best, 1), len(peaks) - 1)
    return rows, np.take_along_axis(levels, best, 1).astype(np.int16)
