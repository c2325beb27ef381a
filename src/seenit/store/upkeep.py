"""Everything that changes the index. The caller holds the library's lock.

A segment is written and synced before the catalogue names it, and deleted after the catalogue has
dropped it. So a kill leaves at worst a file that nothing names, which `sweep` deletes.
"""

import contextlib
import hashlib
import json
import re
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path

from seenit.arrays import Floats, Ints
from seenit.store import descriptors, files, mapping, sound
from seenit.store.database import Database
from seenit.store.folder import ENCODERS, INDEX, segment_path

UNINDEXED = 16_384
"""Up to here, exact search is about as quick as loading FAISS."""
FULL = 1_000_000
"""A segment of half this size is never merged again, which bounds the cost of any one step."""
GROWTH = 4
"""Segments are merged when that makes one this many times the size of the largest of them."""
OURS = re.compile(rf"[0-9a-f]{{32}}\.faiss|.*{re.escape(files.UNFINISHED)}")
AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class _Written:
    segment: str
    encoder: int
    size: int
    bytes: int
    sha256: str
    descriptions: Sequence[int]

    def record(self, connection: sqlite3.Connection) -> None:
        sql = "INSERT INTO segments VALUES (:segment, :encoder, :size, :bytes, :sha256)"
        connection.execute(sql, vars(self))
        sql = f"UPDATE descriptions SET segment = ? WHERE description {AMONG}"
        connection.execute(sql, (self.segment, json.dumps(self.descriptions)))


def _write(folder: Path, encoder: int, sizes: dict[int, int], data: bytes) -> _Written:
    segment = secrets.token_hex(16)
    with files.writing(segment_path(folder, segment)) as file:
        file.write(data)
    sha256 = hashlib.sha256(data).hexdigest()
    return _Written(segment, encoder, sum(sizes.values()), len(data), sha256, list(sizes))


def drop(connection: sqlite3.Connection, names: Sequence[str]) -> None:
    """Forget segments. What they held is searched exactly until it is indexed again."""
    connection.execute(f"DELETE FROM segments WHERE segment {AMONG}", [json.dumps(names)])


def _lost(database: Database) -> list[str]:
    present = {path.stem: path for path in (database.folder / INDEX).glob("*.faiss")}
    return [
        segment
        for segment, size in database.rows("SELECT segment, bytes FROM segments")
        if segment not in present or present[segment].stat().st_size != size
    ]


def _next_step(database: Database, encoder: int) -> tuple[dict[int, int], list[str]] | None:
    """The descriptions for a new segment, with their sizes, and the segments that it replaces."""
    sql = "SELECT total(size) FROM descriptions WHERE segment IS NULL AND encoder = ?"
    if database.value(sql, encoder) < UNINDEXED:
        return None
    waiting = descriptors.held_by(database.connection, encoder, None)
    total = sum(waiting.values())
    if total >= FULL:
        # Equal parts, so that no scrap is left over to be merged again and again.
        goal = total / (total // FULL)
        count = 1 + sum(reached < goal for reached in accumulate(waiting.values()))
        return dict(list(waiting.items())[:count]), []
    sql = "SELECT segment, size FROM segments WHERE encoder = ? AND size < ? ORDER BY size"
    small = database.rows(sql, encoder, FULL // 2)
    replaced: list[str] = []
    for count, (_, size) in enumerate(small, 1):
        total += size
        if total >= GROWTH * size and total <= 2 * FULL:
            replaced = [segment for segment, _ in small[:count]]
    for segment in replaced:
        waiting |= descriptors.held_by(database.connection, encoder, segment)
    return waiting, replaced


def index_waiting(database: Database, encoder: int) -> None:
    if lost := _lost(database):
        with database.writing() as connection:
            drop(connection, lost)
    while step := _next_step(database, encoder):
        from seenit.store import segments

        sizes, replaced = step
        layout = descriptors.layout_of(database.connection, encoder)
        blocks = partial(descriptors.stream, database.connection, layout, sizes)
        data = segments.build(blocks, sum(sizes.values()))
        written = _write(database.folder, encoder, sizes, data)
        with database.writing() as connection:
            written.record(connection)
            drop(connection, replaced)


def _rewritten(database: Database, segment: str, leaving: list[int]) -> _Written | None:
    """A copy without some descriptions; None if the rest are better indexed afresh."""
    sql = "SELECT encoder, sha256 FROM segments WHERE segment = ?"
    [(encoder, sha256)] = database.rows(sql, segment)
    sizes = descriptors.held_by(database.connection, encoder, segment)
    path = segment_path(database.folder, segment)
    gone = sum(sizes.pop(description) for description in leaving)
    if gone >= sum(sizes.values()) or not files.matches(path, sha256):
        return None
    from seenit.store import segments

    layout = descriptors.layout_of(database.connection, encoder)

    def fetch(addresses: Ints) -> Floats:
        return layout.vectors(descriptors.fetch(database.connection, layout, addresses))

    data = segments.without(path.read_bytes(), leaving, fetch)
    return _write(database.folder, encoder, sizes, data)


def remove(database: Database, keys: Sequence[int]) -> None:
    """Delete references, in the same transaction that brings in segments without them."""
    leaving = defaultdict(list)
    sql = f"SELECT segment, description FROM descriptions WHERE key {AMONG} AND segment NOT NULL"
    for segment, description in database.rows(sql, json.dumps(keys)):
        leaving[segment].append(description)
    rewritten = [_rewritten(database, *entry) for entry in leaving.items()]
    with database.writing() as connection:
        sound.delete(connection, *keys)
        connection.execute(f"DELETE FROM refs WHERE refs.key {AMONG}", [json.dumps(keys)])
        for written in filter(None, rewritten):
            written.record(connection)
        drop(connection, list(leaving))


def sweep(database: Database) -> list[Path]:
    """Delete the files that replaced segments and interrupted writes have left."""
    named = {segment for (segment,) in database.rows("SELECT segment FROM segments")}
    strays = [
        path
        for subfolder in (INDEX, ENCODERS)
        for path in (database.folder / subfolder).glob("*")
        if OURS.fullmatch(path.name) and path.stem not in named
    ]
    if strays:
        mapping.release(database.folder)
    for path in strays:
        # Windows keeps a file that another process has mapped; a later sweep gets it.
        with contextlib.suppress(PermissionError):
            path.unlink()
    return strays
