"""What a scan remembers beside its library: each file's state, and the links that were verified."""

import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from seenit.structure.duplicates import Link, Side
from seenit.structure.ranking import Looks

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, id TEXT);
CREATE TABLE IF NOT EXISTS contents (id TEXT PRIMARY KEY, error TEXT, findings TEXT);
"""
RULES = 1
"""Raise it when links are judged differently, so that those of earlier scans are verified again."""


class Entry(NamedTuple):
    stamp: str
    id: str | None
    """None for a file that isn't media."""


def stamp_of(status: os.stat_result) -> str:
    """A program can put back the time of modification, but not that of the last change."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Ledger:
    """Each change is saved at once, so an interrupted scan goes on where it stopped."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, isolation_level=None)
        self._connection.executescript(SCHEMA)
        if self._connection.execute("PRAGMA user_version").fetchone() != (RULES,):
            self._connection.executescript(
                f"UPDATE contents SET findings = NULL; PRAGMA user_version = {RULES};"
            )

    def close(self) -> None:
        self._connection.close()

    def files(self) -> dict[Path, Entry]:
        rows = self._connection.execute("SELECT path, stamp, id FROM files")
        return {Path(os.fsdecode(path)): Entry(stamp, id) for path, stamp, id in rows}

    def note_file(self, path: Path, entry: Entry) -> None:
        sql = "INSERT OR REPLACE INTO files VALUES (?, ?, ?)"
        self._connection.execute(sql, (os.fsencode(path), *entry))

    def note_content(self, id: str, error: str | None) -> None:
        self._connection.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, NULL)", (id, error))

    def errors(self) -> dict[str, str]:
        return dict(self._connection.execute("SELECT id, error FROM contents WHERE error NOT NULL"))

    def findings(self) -> dict[str, tuple[Looks, list[Link]]]:
        findings = {}
        sql = "SELECT id, findings FROM contents WHERE findings NOT NULL"
        for id, text in self._connection.execute(sql):
            looks, links = json.loads(text)
            findings[id] = (
                Looks(**looks),
                [Link(Side(**one.pop("ours")), Side(**one.pop("theirs")), **one) for one in links],
            )
        return findings

    def note_findings(self, id: str, findings: tuple[Looks, list[Link]]) -> None:
        self._connection.execute(
            "INSERT INTO contents (id, findings) VALUES (:id, :findings)"
            " ON CONFLICT DO UPDATE SET findings = :findings",
            {"id": id, "findings": json.dumps(findings, default=asdict)},
        )

    def forget(self, paths: Iterable[Path]) -> None:
        """Drop these files, and the contents that no other file holds."""
        gone = ([os.fsencode(path)] for path in paths)
        self._connection.executemany("DELETE FROM files WHERE path = ?", gone)
        self._connection.execute(
            "DELETE FROM contents WHERE id NOT IN (SELECT id FROM files WHERE id NOT NULL)"
        )
