"""The server's own SQLite file and uploads, in a folder inside the library's."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from seenit.errors import LibraryError
from seenit.settings import SERVER_STATE
from seenit.store.database import connect, explained
from seenit.store.files import PRIVATE_FILE, PRIVATE_FOLDER

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS tokens (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created TEXT NOT NULL,
    revoked TEXT,
    hash TEXT NOT NULL UNIQUE
);
CREATE TABLE IF NOT EXISTS sessions (
    hash TEXT PRIMARY KEY,
    token TEXT NOT NULL REFERENCES tokens,
    expires TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS jobs (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL REFERENCES tokens,
    options TEXT NOT NULL,
    created TEXT NOT NULL,
    finished TEXT,
    kept_until TEXT,
    verdict TEXT,
    error TEXT,
    result TEXT
);
CREATE INDEX IF NOT EXISTS jobs_by_kind ON jobs (kind);
CREATE INDEX IF NOT EXISTS jobs_by_owner ON jobs (owner, kind);
CREATE INDEX IF NOT EXISTS jobs_by_end ON jobs (finished);
CREATE INDEX IF NOT EXISTS jobs_kept ON jobs (kept_until, id) WHERE kept_until IS NOT NULL;
CREATE TABLE IF NOT EXISTS files (
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    is_reference INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (job, position)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_content ON files (sha256);

-- One row for each pair of an upload's bytes and a reference, however often it is uploaded.
CREATE TABLE IF NOT EXISTS reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT NOT NULL,
    reference TEXT NOT NULL,
    score REAL NOT NULL,
    verdict TEXT NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    decision TEXT,
    note TEXT,
    decided_by TEXT,
    decided TEXT,
    addition TEXT,
    UNIQUE (sha256, reference)
);
CREATE INDEX IF NOT EXISTS reviews_in_order ON reviews (decision, withdrawn, score DESC, id);
CREATE INDEX IF NOT EXISTS reviews_by_reference ON reviews (withdrawn, reference);
CREATE TABLE IF NOT EXISTS findings (
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    review INTEGER NOT NULL REFERENCES reviews,
    verdict TEXT NOT NULL,
    PRIMARY KEY (job, review)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS findings_by_review ON findings (review);

CREATE TABLE IF NOT EXISTS audit (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    actor TEXT NOT NULL,
    token TEXT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    note TEXT,
    sha256 TEXT,
    reference TEXT,
    machine_verdict TEXT,
    machine_score REAL
);
"""


def now(later: timedelta = timedelta()) -> str:
    """UTC in ISO 8601, which sorts as text."""
    return (datetime.now(UTC) + later).isoformat(timespec="milliseconds")


class State:
    """Safe to share between threads, and to open while a server runs."""

    def __init__(self, library: Path) -> None:
        self.folder = library.resolve() / SERVER_STATE.parent
        self.uploads = self.folder / "uploads"
        self._path = self.folder / SERVER_STATE.name
        self._local = threading.local()
        self._turn = threading.RLock()
        for folder in self.folder, self.uploads:
            folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
        if not self._path.exists():
            self._path.touch(PRIVATE_FILE)
        version = self.value("PRAGMA user_version")
        if version > FORMAT:
            raise LibraryError(f"{self._path} is from a newer version of seenit")
        if version < FORMAT:
            with explained(self.folder):
                self._connection.executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {SCHEMA}"
                    f"PRAGMA user_version = {FORMAT}; COMMIT;"
                )

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = connect(self._path)
        connection: sqlite3.Connection = self._local.connection
        return connection

    def run(self, sql: str, *values: object) -> list[Any]:
        with explained(self.folder):
            return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, and durable at the end. A block inside another is part of it."""
        if self._connection.in_transaction:
            yield
            return
        # Threads queue here, because SQLite would make them sleep and try again.
        with self._turn:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()


def matching(tests: dict[str, object]) -> tuple[str, list[object]]:
    """A WHERE clause and its values, leaving out the tests whose value is None."""
    wanted = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(wanted) or "1", list(wanted.values())
