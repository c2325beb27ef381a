"""The server's own SQLite file and uploads, in a folder inside the library's."""

from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from seenit.errors import LibraryError
from seenit.settings import SERVER_STATE
from seenit.store.database import Database
from seenit.store.files import PRIVATE_FILE, make_folder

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
CREATE INDEX IF NOT EXISTS jobs_by_verdict ON jobs (verdict, key, kind, owner);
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
CREATE INDEX IF NOT EXISTS reviews_decided ON reviews (decision, decided DESC, id, verdict);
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
        for folder in self.folder, self.uploads:
            make_folder(folder)
        if not (path := self.folder / SERVER_STATE.name).exists():
            path.touch(PRIVATE_FILE)
        self._database = Database(self.folder, path.name)
        if self.value("PRAGMA user_version") > FORMAT:
            raise LibraryError(f"{path} is from a newer version of seenit")
        self.run("PRAGMA journal_mode = WAL")
        # Every time, since a new index needs no new format.
        with self.writing():
            for statement in f"{SCHEMA} PRAGMA user_version = {FORMAT}".split(";"):
                self.run(statement)

    def run(self, sql: str, *values: object) -> list[Any]:
        return self._database.rows(sql, *values)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return self._database.value(sql, *values)

    def writing(self) -> AbstractContextManager[object]:
        """All or nothing, and durable at the end. A block inside another is part of it."""
        database = self._database
        return nullcontext() if database.connection.in_transaction else database.writing()

    def close(self) -> None:
        self._database.close()


def matching(tests: dict[str, object]) -> tuple[str, list[object]]:
    """A WHERE clause and its values, leaving out the tests whose value is None."""
    wanted = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(wanted) or "1", list(wanted.values())
