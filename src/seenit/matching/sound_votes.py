"""Turn hits in the index into guesses of where a few seconds of a query come from."""

from dataclasses import dataclass

import numpy as np

from seenit.arrays import Mask
from seenit.soundprint import OCTAVE, strongest_of_each
from seenit.store.sound import SoundHits

WINDOW = 8
"""Seconds of the query whose hits vote together."""
MOMENTS = 32
"""Parts of a window. Quads of one moment share peaks, so together they have one vote."""
PLACE_CELL = 0.8
SHIFT_CELL = OCTAVE / 12
LEAST_VOTES = 2
GUESSES = 64
"""For each window and shelf."""
MOST_HITS = (1 << 24) - 1


@dataclass(frozen=True)
class Guess:
    """The hits that agree on one place in a reference, in the terms of `SoundHits`."""

    window: int
    votes: float
    hits: SoundHits


def vote(hits: SoundHits) -> list[Guess]:
    rows = np.flatnonzero(_is_plausible(hits))[:MOST_HITS]
    if not len(rows):
        return []
    times = hits.times[rows]
    windows, moments = np.divmod((times * (MOMENTS / WINDOW)).astype(np.int64), MOMENTS)
    places = hits.places[rows] + ((windows + 0.5) * WINDOW - times) * hits.speeds[rows]
    first, shifts = windows.min(), hits.shifts[rows]

    # Each hit votes in two staggered grids, so that no cell's edge can split a cluster in both.
    ballots = []
    for grid in (0, 1):
        place = (places / PLACE_CELL + (16 + grid / 2)).astype(np.int64)
        shift = (shifts / SHIFT_CELL + (8.25 + grid / 2)).astype(np.int64)
        cells = (((windows - first) * 2 + grid) << 22 | place) << 5 | shift
        ballots.append((cells * MOMENTS + moments) << 24 | np.arange(len(rows)))
    cast = np.sort(np.concatenate(ballots))
    ballot, cell = cast >> 24, (cast >> 24) // MOMENTS
    starts = np.flatnonzero(np.append(True, cell[1:] != cell[:-1]))
    ends = np.append(starts[1:], len(cast))
    distinct = np.cumsum(np.append(True, ballot[1:] != ballot[:-1]))
    votes = distinct[ends - 1] - distinct[starts] + 1

    enough = np.flatnonzero(votes >= LEAST_VOTES)
    starts, ends = starts[enough], ends[enough]
    votes = votes[enough] + np.log(ends - starts)
    cell_windows = (cell[starts] >> 28) + first
    best = strongest_of_each(cell_windows, votes, GUESSES)
    return [
        Guess(int(cell_windows[n]), votes[n], hits[rows[cast[starts[n] : ends[n]] & MOST_HITS]])
        for n in best
    ]


def _is_plausible(hits: SoundHits) -> Mask:
    """People change tempo, pitch, or both together as speed; or else each of them a little."""
    tempo, pitch = np.log2(hits.speeds), hits.shifts / OCTAVE
    is_slight = (np.abs(tempo) < 0.3) & (np.abs(pitch) < 0.2)
    is_one_change = (np.abs(tempo) < 0.12) | (np.abs(pitch) < 0.03) | (np.abs(tempo - pitch) < 0.12)
    plausible: Mask = is_slight | is_one_change & (tempo > -0.55) & (tempo < 0.7)
    return plausible
