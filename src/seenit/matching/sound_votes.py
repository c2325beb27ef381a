"""Turn hits in the index into guesses of where a few seconds of a query come from."""

from dataclasses import dataclass, replace

import numpy as np

from seenit.arrays import Ints, Mask
from seenit.soundprint import OCTAVE, strongest_of_each
from seenit.store.sound import SoundHits

WINDOW = 8
"""Seconds of the query whose hits vote together."""
MOMENTS = 32
"""Parts of a window. Quads of one moment share peaks, so together they have one vote."""
SHIFT_CELL = OCTAVE / 12
GUESSES = 32
"""For each window and shelf."""
ROW_BITS = 22
"""A ballot's other bits are 7 of window and grid, 24 of place, 5 of shift and 5 of moment."""
MOST_HITS = (1 << ROW_BITS) - 1


@dataclass(frozen=True)
class Guess:
    """The hits that agree on one place in a reference."""

    window: int
    votes: float
    shelf_hits: SoundHits
    rows: Ints


def vote(hits: SoundHits) -> list[Guess]:
    """The best guesses on one shelf, in no order."""
    # Most copies keep their speed and pitch. Far fewer hits claim that by chance, and they can
    # be held to agree more closely, so their votes are worth more.
    is_plain = (np.abs(hits.shifts) < 7) & (np.abs(hits.speeds - 1) < 0.07)
    plain = hits[np.flatnonzero(is_plain)[:MOST_HITS]]
    plain = replace(plain, speeds=np.ones_like(plain.speeds), shifts=np.zeros_like(plain.shifts))
    changed = hits[np.flatnonzero(_is_plausible(hits))[:MOST_HITS]]
    return [
        *_count(plain, cell_seconds=0.2, worth=1.7, least=1),
        *_count(changed, cell_seconds=0.8, worth=1.0, least=2),
    ]


def _count(hits: SoundHits, cell_seconds: float, worth: float, least: int) -> list[Guess]:
    if not len(hits.times):
        return []
    windows, moments = np.divmod((hits.times * (MOMENTS / WINDOW)).astype(np.int64), MOMENTS)
    places = hits.places + ((windows + 0.5) * WINDOW - hits.times) * hits.speeds
    first = windows.min()

    # Each hit votes in two staggered grids, so that a cell's edge seldom splits a cluster in both.
    # Sorting whole numbers is many times faster than argsort, so a ballot carries its hit's row.
    ballots = []
    for grid in (0, 1):
        place = (places / cell_seconds + (64 + grid / 2)).astype(np.int64)
        shift = (hits.shifts / SHIFT_CELL + (8.25 + grid / 2)).astype(np.int64)
        cells = (((windows - first) * 2 + grid) << 24 | place) << 5 | shift
        ballots.append((cells * MOMENTS + moments) << ROW_BITS | np.arange(len(place)))
    cast = np.sort(np.concatenate(ballots))
    ballot, cell = cast >> ROW_BITS, (cast >> ROW_BITS) // MOMENTS
    starts = np.flatnonzero(np.append(True, cell[1:] != cell[:-1]))
    ends = np.append(starts[1:], len(cast))
    distinct = np.cumsum(np.append(True, ballot[1:] != ballot[:-1]))
    votes = distinct[ends - 1] - distinct[starts] + 1

    enough = np.flatnonzero(votes >= least)
    starts, ends = starts[enough], ends[enough]
    votes = (votes[enough] + 0.7 * np.log(ends - starts)) * worth
    cell_windows = (cell[starts] >> 30) + first
    return [
        Guess(int(cell_windows[n]), votes[n], hits, cast[starts[n] : ends[n]] & MOST_HITS)
        for n in strongest_of_each(cell_windows, votes, GUESSES)
    ]


def _is_plausible(hits: SoundHits) -> Mask:
    """People change tempo, pitch, or both together as speed; or else each of them a little."""
    tempo, pitch = np.log2(hits.speeds), hits.shifts / OCTAVE
    is_slight = (np.abs(tempo) < 0.3) & (np.abs(pitch) < 0.2)
    is_one_change = (np.abs(tempo) < 0.12) | (np.abs(pitch) < 0.03) | (np.abs(tempo - pitch) < 0.12)
    plausible: Mask = is_slight | is_one_change & (tempo > -0.55) & (tempo < 0.7)
    return plausible
