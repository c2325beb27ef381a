"""Soundprints in the library's catalogue.

The store runs `SCHEMA` when it creates a catalogue. In the transaction that adds a row to `refs`
it calls `insert` afterwards, and in the one that removes a row it calls `delete` first: a cascade
can't reach into the index, so the foreign keys refuse a removal without it.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.errors import SeenitError
from seenit.soundprint import TICKS, Soundprint
from seenit.store import sound_shelves as shelves
from seenit.store.sound_quads import SOUGHT, STORED, find_quads

SCHEMA = """
CREATE TABLE IF NOT EXISTS sound_peaks (
    key INTEGER NOT NULL REFERENCES refs (key),
    track INTEGER NOT NULL,
    chunk INTEGER NOT NULL,
    peaks BLOB NOT NULL,
    PRIMARY KEY (key, track, chunk)
);
CREATE TABLE IF NOT EXISTS sound_tracks (
    key INTEGER NOT NULL REFERENCES refs (key),
    track INTEGER NOT NULL,
    shelf INTEGER NOT NULL,
    start INTEGER NOT NULL,
    seconds INTEGER NOT NULL,
    PRIMARY KEY (key, track)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sound_tracks_by_place ON sound_tracks (shelf, start);
CREATE TABLE IF NOT EXISTS sound_shelves (
    shelf INTEGER PRIMARY KEY,
    entries INTEGER NOT NULL,
    seconds INTEGER NOT NULL,
    fences BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS sound_pages (page INTEGER PRIMARY KEY, entries BLOB NOT NULL);
"""

CHUNK = 64
"""Seconds of peaks in a row. A peak's bits are 13 of time in its chunk, 11 of pitch, 8 of level."""
PEAK = np.dtype("<u4")


@dataclass(frozen=True)
class SoundHits:
    """Quads on one shelf that have the shape of a query's, one row for each pair."""

    shelf: int
    times: Floats
    """In the query."""
    places: Floats
    """Seconds along the shelf's timeline, which `locate` reads."""
    speeds: Floats
    """Roughly, seconds of the reference in a second of the query."""
    shifts: Floats
    """Roughly, how many steps higher the query's pitch is."""

    def __getitem__(self, rows: Ints) -> "SoundHits":
        return SoundHits(
            self.shelf, self.times[rows], self.places[rows], self.speeds[rows], self.shifts[rows]
        )


def insert(connection: Connection, key: int, soundprint: Soundprint) -> None:
    for track, peaks in soundprint.by_track().items():
        seconds = int(peaks.times[-1]) + 2
        if seconds > shelves.LONGEST:
            raise SeenitError(f"sound can't be added past hour {shelves.LONGEST // 3600} of a file")
        entries = []
        for start in peaks.starts(CHUNK):
            connection.execute(
                "INSERT INTO sound_peaks VALUES (?, ?, ?, ?)",
                (key, track, start // CHUNK, _packed(peaks.between(start, start + CHUNK))),
            )
            entries.append(shelves.entries_of(find_quads(peaks, start, start + CHUNK, STORED)))
        if any(map(len, entries)):
            shelf = shelves.write(connection, np.concatenate(entries), seconds)
            connection.execute(
                "INSERT INTO sound_tracks VALUES (?, ?, ?, 0, ?)", (key, track, shelf, seconds)
            )
            shelves.tidy(connection)


def delete(connection: Connection, *keys: int) -> None:
    """Each shelf is rewritten once, however many of its tracks go."""
    touched = set()
    for key in keys:
        connection.execute("DELETE FROM sound_peaks WHERE key = ?", (key,))
        sql = "DELETE FROM sound_tracks WHERE key = ? RETURNING shelf"
        touched |= {shelf for (shelf,) in connection.execute(sql, (key,))}
    for shelf in touched:
        shelves.rewrite(connection, [shelf])


def load(connection: Connection, key: int) -> Soundprint:
    """What was inserted. It is empty for a reference without sound."""
    rows = connection.execute(
        "SELECT track, chunk, peaks FROM sound_peaks WHERE key = ? ORDER BY track, chunk", (key,)
    )
    return Soundprint.joined([_unpacked(*row) for row in rows])


def load_stretch(
    connection: Connection, key: int, track: int, start: float, end: float
) -> Soundprint:
    rows = connection.execute(
        "SELECT track, chunk, peaks FROM sound_peaks "
        "WHERE key = ? AND track = ? AND chunk BETWEEN ? AND ? ORDER BY chunk",
        (key, track, math.floor(start / CHUNK), math.floor(end / CHUNK)),
    )
    return Soundprint.joined([_unpacked(*row).between(start, end) for row in rows])


@contextmanager
def snapshot(connection: Connection) -> Iterator[None]:
    """Hold the catalogue still for a search, since another process's `insert` can move shelves."""
    connection.execute("SAVEPOINT sound")
    try:
        yield
    finally:
        connection.execute("RELEASE sound")


def lookup(
    connection: Connection, peaks: Soundprint, start: float, end: float
) -> Iterator[SoundHits]:
    """The hits of a stretch of a single track, a shelf at a time."""
    numbers = [row[0] for row in connection.execute("SELECT shelf FROM sound_shelves")]
    if not numbers:
        return
    quads = find_quads(peaks, start, end, SOUGHT)
    if not len(quads.shapes):
        return
    probes = shelves.Probes(quads)
    for shelf in numbers:
        rows, entries = probes.search(connection, shelf)
        speeds = shelves.spans_of(entries) / quads.spans[rows]
        shifts = quads.pitches[rows] - shelves.pitches_of(entries)
        yield SoundHits(shelf, quads.times[rows], shelves.places_of(entries), speeds, shifts)


def locate(connection: Connection, shelf: int, place: float) -> tuple[int, int, int]:
    """The key and the track at a place on a shelf's timeline, and the place where it starts."""
    key, track, start = connection.execute(
        "SELECT key, track, start FROM sound_tracks WHERE shelf = ? AND start <= ? "
        "ORDER BY start DESC LIMIT 1",
        (shelf, int(place)),
    ).fetchone()
    return key, track, start


def _packed(peaks: Soundprint) -> bytes:
    ticks = np.rint(peaks.times % CHUNK * TICKS).astype(PEAK)
    packed: Ints = ticks << 19 | peaks.pitches.astype(PEAK) << 8 | peaks.levels
    return packed.astype(PEAK).tobytes()


def _unpacked(track: int, chunk: int, blob: bytes) -> Soundprint:
    peaks = np.frombuffer(blob, PEAK)
    return Soundprint(
        np.full(len(peaks), track, np.int32),
        (peaks >> 19) / TICKS + chunk * CHUNK,
        (peaks >> 8 & 2047).astype(np.int16),
        peaks.astype(np.uint8),
    )
