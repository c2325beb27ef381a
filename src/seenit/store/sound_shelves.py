"""The index of quads: a few sorted arrays, called shelves, cut into pages of the catalogue.

The tracks on a shelf lie end to end on one timeline. A new track gets a small shelf of its own,
and shelves of like size are merged, so adding rewrites little and searching reads few shelves.
"""

import json
from collections import defaultdict
from sqlite3 import Connection

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.soundprint import OCTAVE, spread
from seenit.store.sound_quads import SHORTEST, Quads

# An entry's bits, from the top: 26 of shape, 8 of pitch, 5 of span and 25 of place on the timeline.
SHAPE_BIT, PITCH_BIT, SPAN_BIT = 38, 30, 25
ENTRY = np.dtype("<u8")
PITCH_STEP = 8
SPAN_STEPS = 13
"""To each doubling."""
PLACES_A_SECOND = 16
PLACE_MASK = (1 << SPAN_BIT) - 1
LONGEST = PLACE_MASK // PLACES_A_SECOND
"""Seconds on a timeline."""

PAGE = 504
"""Entries that fill a 4 KB page of SQLite."""
PAGE_BIT = 24
MERGED_AT_ONCE = 4
FULL = 4**10
"""A shelf with this many entries is never merged, which bounds what one change can rewrite."""
COMMONEST = 64
"""How many of a shelf's entries one quad may hit. The rest are thinned out evenly."""
SHIFTS = (-0.45 * OCTAVE, 0.62 * OCTAVE)
"""How far a query's pitch can be from its reference's: 0.73 to 1.54 times."""


def entries_of(quads: Quads) -> Ints:
    spans = np.rint(np.log2(quads.spans / SHORTEST) * SPAN_STEPS).astype(ENTRY)
    places = np.rint(quads.times * PLACES_A_SECOND).astype(ENTRY)
    entries: Ints = _prefixes(quads, 0) | spans << SPAN_BIT | places
    return entries


def pitches_of(entries: Ints) -> Floats:
    return ((entries >> PITCH_BIT).astype(np.uint8) + np.float32(0.5)) * PITCH_STEP


def spans_of(entries: Ints) -> Floats:
    steps = (entries >> SPAN_BIT).astype(np.uint8) & 31
    spans: Floats = SHORTEST * np.exp2(steps / np.float32(SPAN_STEPS))
    return spans


def places_of(entries: Ints) -> Floats:
    return (entries & PLACE_MASK) / PLACES_A_SECOND


def _prefixes(quads: Quads, shift: float) -> Ints:
    pitches = ((quads.pitches - round(shift)) // PITCH_STEP).clip(0, 255).astype(ENTRY)
    prefixes: Ints = quads.shapes.astype(ENTRY) << SHAPE_BIT | pitches << PITCH_BIT
    return prefixes


def write(connection: Connection, entries: Ints, seconds: int) -> int:
    """Make a shelf, and return its number."""
    entries = np.sort(entries).astype(ENTRY, copy=False)
    shelf: int = connection.execute(
        "INSERT INTO sound_shelves (entries, seconds, fences) VALUES (?, ?, ?) RETURNING shelf",
        (len(entries), seconds, entries[PAGE::PAGE].tobytes()),
    ).fetchall()[0][0]
    connection.executemany(
        "INSERT INTO sound_pages VALUES (?, ?)",
        (
            ((shelf << PAGE_BIT) + page, entries[start : start + PAGE].tobytes())
            for page, start in enumerate(range(0, len(entries), PAGE))
        ),
    )
    return shelf


def _take(connection: Connection, shelf: int) -> Ints:
    """Delete a shelf, and return its entries."""
    pages = (shelf << PAGE_BIT, (shelf + 1 << PAGE_BIT) - 1)
    rows = connection.execute("SELECT entries FROM sound_pages WHERE page BETWEEN ? AND ?", pages)
    entries = np.frombuffer(b"".join(row[0] for row in rows), ENTRY)
    connection.execute("DELETE FROM sound_pages WHERE page BETWEEN ? AND ?", pages)
    connection.execute("DELETE FROM sound_shelves WHERE shelf = ?", (shelf,))
    return entries


def rewrite(connection: Connection, shelves: list[int]) -> None:
    """Merge shelves into one, which holds only the tracks that are still in `sound_tracks`."""
    kept, moves, seconds = [], [], 0
    for shelf in shelves:
        entries = _take(connection, shelf)
        tracks = connection.execute(
            "SELECT key, track, start, seconds FROM sound_tracks WHERE shelf = ?", (shelf,)
        ).fetchall()
        old_seconds = ((entries & PLACE_MASK) // PLACES_A_SECOND).astype(np.intp)
        new_seconds = np.full(old_seconds.max() + 1, -1)
        for key, track, start, length in tracks:
            stretch = new_seconds[start : start + length]
            stretch[:] = np.arange(seconds, seconds + len(stretch))
            moves.append((seconds, key, track))
            seconds += length
        moved = new_seconds[old_seconds]
        shifts = ((moved - old_seconds) * PLACES_A_SECOND).view(np.uint64)
        kept.append((entries + shifts)[moved >= 0])
    if moves:
        shelf = write(connection, np.concatenate(kept), seconds)
        connection.executemany(
            "UPDATE sound_tracks SET shelf = ?, start = ? WHERE key = ? AND track = ?",
            ((shelf, *move) for move in moves),
        )


def tidy(connection: Connection) -> None:
    """Merge shelves until no size of them is crowded."""
    tiers = defaultdict(list)
    for shelf, entries in connection.execute(
        "SELECT shelf, entries FROM sound_shelves WHERE entries < ? AND seconds < ?",
        (FULL, LONGEST // MERGED_AT_ONCE),
    ):
        tiers[max(entries, PAGE).bit_length() + 1 >> 1].append(shelf)
    for tier in tiers.values():
        if len(tier) >= MERGED_AT_ONCE:
            rewrite(connection, tier[:MERGED_AT_ONCE])
            tidy(connection)
            return


class Probes:
    """The range of entries that each of a query's quads could be, in sorted order."""

    def __init__(self, quads: Quads) -> None:
        lows = _prefixes(quads, SHIFTS[1])
        self._rows = np.argsort(lows)
        self._lows = lows[self._rows]
        self._highs = _prefixes(quads, SHIFTS[0] - PITCH_STEP)[self._rows]

    def search(self, connection: Connection, shelf: int) -> tuple[Ints, Ints]:
        """Each hit's quad and entry."""
        entries = self._read(connection, shelf)
        if len(entries) < len(self._lows):
            probes = self._sharing_shapes(entries)
        else:
            probes = np.arange(len(self._lows))
        starts = np.searchsorted(entries, self._lows[probes])
        is_hit = entries.take(starts, mode="clip") < self._highs[probes]
        probes, starts = probes[is_hit], starts[is_hit]
        counts = np.searchsorted(entries, self._highs[probes]) - starts
        owners, nth = spread(np.zeros_like(starts), np.minimum(counts, COMMONEST))
        strides = np.maximum(counts / COMMONEST, 1)
        found = starts[owners] + (nth * strides[owners]).astype(np.intp)
        return self._rows[probes][owners], entries[found]

    def _sharing_shapes(self, entries: Ints) -> Ints:
        """The probes that a small shelf could answer, found from the shelf's side."""
        shapes = entries >> SHAPE_BIT
        shapes = shapes[np.append(True, shapes[1:] != shapes[:-1])]
        starts, ends = (np.searchsorted(self._lows, shapes + n << SHAPE_BIT) for n in (0, 1))
        return spread(starts, ends - starts)[1]

    def _read(self, connection: Connection, shelf: int) -> Ints:
        """Only the pages that some probe falls on, joined."""
        row = connection.execute("SELECT fences FROM sound_shelves WHERE shelf = ?", (shelf,))
        fences = np.frombuffer(row.fetchone()[0], ENTRY)
        begun = np.append(np.searchsorted(self._lows, fences, "right"), len(self._lows))
        ended = np.append(0, np.searchsorted(self._highs, fences, "right"))
        pages = np.flatnonzero(begun > ended) + (shelf << PAGE_BIT)
        rows = connection.execute(
            "SELECT entries FROM sound_pages WHERE page IN (SELECT value FROM json_each(?)) "
            "ORDER BY page",
            (json.dumps(pages.tolist()),),
        )
        return np.frombuffer(b"".join(row[0] for row in rows), ENTRY)
