"""Descriptors as compact records, a database page of them to a row.

A description is one reference as one encoder sees it. A descriptor's address is its description's
number in the high bits and its position there in the low ones.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.errors import LibraryError
from seenit.fingerprint import Descriptors
from seenit.store import codes
from seenit.types import Span

POSITION_BITS = 24
BYTES_A_ROW = 4028
"""What fits in a page of 4,096 bytes beside the other columns, so a look-up reads one page."""
ROWS_A_BLOCK = 256
REGION_STEPS = 65535
Records = np.ndarray[Any, np.dtype[Any]]


def description_of(addresses: Ints) -> Ints:
    return addresses >> POSITION_BITS


def addresses_of(description: int) -> range:
    return range(description << POSITION_BITS, (description + 1) << POSITION_BITS)


@dataclass(frozen=True)
class Layout:
    """How one encoder's descriptors are stored."""

    encoder: int
    dimensions: int
    bits: int

    @cached_property
    def record(self) -> np.dtype[Any]:
        return np.dtype(
            [
                ("time", "<f8"),
                ("region", "<u2", (4,)),
                ("bias", "<f2"),
                ("track", "u1"),
                ("turns", "u1"),
                ("code", "i1", (codes.size(self.dimensions, self.bits),)),
            ]
        )

    @cached_property
    def per_row(self) -> int:
        return max(1, BYTES_A_ROW // self.record.itemsize)

    def page_of(self, addresses: Ints) -> Ints:
        """The address of the first record in the same row."""
        firsts: Ints = addresses - addresses % len(addresses_of(0)) % self.per_row
        return firsts

    def require(self, vectors: Floats) -> None:
        if self.dimensions not in (0, vectors.shape[1]):
            raise LibraryError(
                f"the library's descriptors have {self.dimensions} dimensions, and these have "
                f"{vectors.shape[1]}: they come from another encoder"
            )

    def encode(self, descriptors: Descriptors) -> Records:
        records = np.empty(len(descriptors), self.record)
        records["time"] = descriptors.times
        records["region"] = np.rint(descriptors.regions.clip(0, 1) * REGION_STEPS)
        records["bias"] = descriptors.bias
        records["track"] = descriptors.tracks
        records["turns"] = descriptors.turns
        records["code"] = codes.encode(descriptors.vectors, self.bits)
        return records

    def vectors(self, records: Records) -> Floats:
        return codes.decode(records["code"], self.dimensions, self.bits)

    def decode(self, records: Records) -> Descriptors:
        return Descriptors(
            records["time"].copy(),
            records["track"].copy(),
            records["region"].astype(np.float32) / REGION_STEPS,
            records["turns"].copy(),
            self.vectors(records),
            records["bias"].astype(np.float32),
        )

    def unpack(self, rows: Iterable[bytes]) -> Records:
        return np.frombuffer(b"".join(rows), self.record)


def layout_of(connection: sqlite3.Connection, encoder: int | None = None) -> Layout:
    """By default, of the encoder in use. It has 0 dimensions until it has described something."""
    columns = "encoder, ifnull(dimensions, 0), bits"
    sql = f"SELECT {columns} FROM encoders WHERE ifnull(encoder = ?, in_use)"
    return Layout(*connection.execute(sql, (encoder,)).fetchone())


def insert(connection: sqlite3.Connection, key: int, encoder: int, given: Descriptors) -> None:
    dimensions = given.vectors.shape[1]
    sql = "UPDATE encoders SET dimensions = nullif(?, 0) WHERE encoder = ? AND dimensions IS NULL"
    connection.execute(sql, (dimensions, encoder))
    layout = layout_of(connection, encoder)
    if len(given):
        layout.require(given.vectors)
    if len(given) > len(addresses_of(0)):
        raise LibraryError(f"a reference may have {len(addresses_of(0)):,} descriptors at most")
    if not (np.isfinite(given.vectors).all() and np.isfinite(given.times).all()):
        raise LibraryError("the encoder gave descriptors that are not finite numbers")
    sql = "INSERT INTO descriptions (key, encoder, size) VALUES (?, ?, ?)"
    description = connection.execute(sql, (key, encoder, len(given))).lastrowid
    assert description
    connection.executemany(
        "INSERT INTO descriptors VALUES (?, ?, ?, ?, ?, ?)", _rows(layout, description, given)
    )


def _rows(layout: Layout, description: int, given: Descriptors) -> Iterator[tuple[object, ...]]:
    first, block = addresses_of(description).start, layout.per_row * 256
    for offset in range(0, len(given), block):
        records = layout.encode(given[offset : offset + block])
        times = records["time"].tolist()
        for start in range(0, len(records), layout.per_row):
            row = slice(start, start + layout.per_row)
            data, address = records[row].tobytes(), first + offset + start
            yield address, description, min(times[row]), max(times[row]), zlib.crc32(data), data


def load(connection: sqlite3.Connection, layout: Layout, key: int, span: Span) -> Descriptors:
    rows = connection.execute(
        "SELECT records FROM descriptors WHERE address IN ("
        " SELECT address FROM descriptions JOIN descriptors USING (description)"
        " WHERE key = ? AND encoder = ? AND latest >= ? AND earliest <= ?) ORDER BY address",
        (key, layout.encoder, float(span.start), float(span.end)),
    )
    records = layout.unpack(data for (data,) in rows)
    return layout.decode(records[(records["time"] >= span.start) & (records["time"] <= span.end)])


def held_by(connection: sqlite3.Connection, encoder: int, segment: str | None) -> dict[int, int]:
    """The descriptions in a segment, or in none, with their sizes."""
    sql = "SELECT description, size FROM descriptions WHERE segment IS ? AND encoder = ? AND size"
    return dict(sorted(connection.execute(sql, (segment, encoder))))


def _blocks(cursor: sqlite3.Cursor, layout: Layout) -> Iterator[tuple[Ints, Floats]]:
    while rows := cursor.fetchmany(ROWS_A_BLOCK):
        firsts, data = zip(*rows, strict=True)
        records = layout.unpack(data)
        sizes = np.fromiter(map(len, data), np.int64) // layout.record.itemsize
        shifts = np.array(firsts) - (sizes.cumsum() - sizes)
        yield shifts.repeat(sizes) + np.arange(len(records)), layout.vectors(records)


def stream(
    connection: sqlite3.Connection, layout: Layout, descriptions: Iterable[int]
) -> Iterator[tuple[Ints, Floats]]:
    """Their addresses and vectors, in order of address, a few megabytes at a time."""
    sql = (
        "SELECT address, records FROM json_each(?1) CROSS JOIN descriptors"
        " ON address >= value << ?2 AND address < (value + 1) << ?2"
    )
    cursor = connection.execute(sql, (json.dumps(sorted(descriptions)), POSITION_BITS))
    return _blocks(cursor, layout)


def pages(
    connection: sqlite3.Connection, layout: Layout, firsts: Ints
) -> Iterator[tuple[Ints, Floats]]:
    """As `stream`, for the rows that start at these addresses."""
    sql = "SELECT address, records FROM json_each(?) CROSS JOIN descriptors ON address = value"
    return _blocks(connection.execute(sql, [json.dumps(firsts.tolist())]), layout)


def fetch(connection: sqlite3.Connection, layout: Layout, addresses: Ints) -> Records:
    """The records at these addresses."""
    firsts = layout.page_of(addresses)
    # One number for each record: SQLite cuts the record out, so whole pages aren't passed up.
    rows = connection.execute(
        "SELECT substr(records, (value & 255) * ?1 + 1, ?1)"
        " FROM json_each(?2) CROSS JOIN descriptors ON address = value >> 8",
        (layout.record.itemsize, json.dumps((firsts << 8 | addresses - firsts).tolist())),
    )
    records = layout.unpack(data for (data,) in rows)
    if len(records) != len(addresses):
        raise LibraryError("the index names descriptors that are missing: run `seenit doctor`")
    return records
