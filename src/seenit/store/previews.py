"""Previews, packed several to a row: one JPEG a row would leave pages half empty."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from seenit.arrays import Floats
from seenit.fingerprint import Preview
from seenit.types import Span

PER_ROW = 16
ENTRY = np.dtype([("time", "<f8"), ("bytes", "<u4")])


def checksum(entries: bytes, jpegs: bytes) -> int:
    return zlib.crc32(jpegs, zlib.crc32(entries))


def insert(connection: sqlite3.Connection, key: int, previews: Iterable[Preview]) -> None:
    ordered = sorted(previews, key=lambda preview: (preview.track, preview.time))
    for track, group in groupby(ordered, lambda preview: int(preview.track)):
        members = list(group)
        for start in range(0, len(members), PER_ROW):
            pack = members[start : start + PER_ROW]
            entries = np.array([(one.time, len(one.jpeg)) for one in pack], ENTRY).tobytes()
            jpegs = b"".join(one.jpeg for one in pack)
            earliest, latest = float(pack[0].time), float(pack[-1].time)
            connection.execute(
                "INSERT INTO previews VALUES (?, ?, ?, ?, ?, ?, ?)",
                (key, track, earliest, latest, checksum(entries, jpegs), entries, jpegs),
            )


def _unpacked(rows: Iterable[tuple[bytes, bytes]], track: int) -> Iterator[Preview]:
    for entries, jpegs in rows:
        start = 0
        for time, size in np.frombuffer(entries, ENTRY).tolist():
            yield Preview(time, track, jpegs[start : start + size])
            start += size


def load(connection: sqlite3.Connection, key: int, span: Span, track: int) -> list[Preview]:
    rows = connection.execute(
        "SELECT entries, jpegs FROM previews"
        " WHERE key = ? AND track = ? AND latest >= ? AND earliest <= ? ORDER BY latest",
        (key, track, float(span.start), float(span.end)),
    )
    return [one for one in _unpacked(rows, track) if span.start <= one.time <= span.end]


def around(connection: sqlite3.Connection, key: int, time: float) -> list[Preview]:
    """A few of the first track, with the nearest on either side of `time` among them."""
    mine = "FROM previews WHERE key = :key AND track = 0 AND latest"
    rows = connection.execute(
        f"SELECT entries, jpegs {mine} IN ((SELECT max(latest) {mine} < :time),"
        f" (SELECT min(latest) {mine} >= :time)) ORDER BY latest",
        {"key": key, "time": time},
    )
    return list(_unpacked(rows, 0))


def times(connection: sqlite3.Connection, key: int, track: int) -> Floats:
    rows = connection.execute(
        "SELECT entries FROM previews WHERE key = ? AND track = ? ORDER BY latest", (key, track)
    )
    return np.frombuffer(b"".join(entries for (entries,) in rows), ENTRY)["time"].copy()
