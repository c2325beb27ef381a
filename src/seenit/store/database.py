"""An SQLite file: connections for each thread, transactions, and errors in plain words."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from seenit.errors import LibraryError
from seenit.store.files import lock
from seenit.store.schema import APPLICATION_ID, FORMAT

CATALOGUE = "catalogue.db"
PATIENCE_MS = 60_000
POLL_SECONDS = 0.01
SETTINGS = f"""
PRAGMA busy_timeout = {PATIENCE_MS};
PRAGMA foreign_keys = ON;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA secure_delete = ON;
PRAGMA trusted_schema = OFF;
PRAGMA journal_size_limit = {16 << 20};
"""
CAUSES = {
    sqlite3.SQLITE_FULL: "can't be written: the disk is full",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_IOERR: "can't be read or written: the disk may be full or failing",
    sqlite3.SQLITE_CORRUPT: "is damaged: run `seenit doctor`",
    sqlite3.SQLITE_NOTADB: "is damaged: its SQLite file is not a database",
}


class _Connection(sqlite3.Connection):
    """Closes with the thread that it belongs to."""

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It never opened.
            self.close()


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cause = CAUSES.get(code, f"can't be used: {error}")
        raise LibraryError(f"the library {folder} {cause}") from error


def connect(path: Path, options: str = "mode=rw") -> sqlite3.Connection:
    # SQLite refuses what `as_uri` makes of a Windows path that starts with two backslashes.
    address = f"file:{quote(os.fsencode(path), safe='')}?{options}"
    connection = sqlite3.connect(
        address, uri=True, isolation_level=None, check_same_thread=False, factory=_Connection
    )
    connection.executescript(SETTINGS)
    return connection


@contextmanager
def _impatient(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")


class Database:
    def __init__(self, folder: Path, name: str = CATALOGUE) -> None:
        self.folder = folder
        self.path = folder / name
        self.writable = os.access(folder, os.W_OK) and os.access(self.path, os.W_OK)
        self._local = threading.local()
        self._connections: weakref.WeakSet[sqlite3.Connection] = weakref.WeakSet()
        self._connecting, self._queue = threading.Lock(), threading.Lock()

    @classmethod
    def open(cls, folder: Path) -> "Database":
        if not (folder / CATALOGUE).is_file():
            raise LibraryError(f"there is no library at {folder}: make one with `seenit add`")
        database = cls(folder.resolve())
        database._require_format()
        return database

    def _require_format(self) -> None:
        folder = self.folder
        # Closing a connection that may write would fold a newer version's log into its file.
        with explained(folder), closing(self.connect(read_only=self._has_log())) as probe:
            (application,) = probe.execute("PRAGMA application_id").fetchone()
            (version,) = probe.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID:
            raise LibraryError(f"{folder} is not a seenit library, or its {CATALOGUE} is damaged")
        if version > FORMAT:
            raise LibraryError(
                f"the library {folder} has format {version}, from a newer version of seenit; "
                f"this version reads format {FORMAT}"
            )

    def _has_log(self) -> bool:
        return self.path.with_name(f"{self.path.name}-wal").exists()

    def connect(self, read_only: bool = False) -> sqlite3.Connection:
        options = "mode=rw" if self.writable and not read_only else "mode=ro"
        if not self.writable and not self._has_log():
            options += "&immutable=1"  # Otherwise even a reader has to create the log.
        with explained(self.folder), self._connecting:
            connection = connect(self.path, options)
            self._connections.add(connection)
        return connection

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        # An immutable connection never notices what the library's owner writes.
        if connection is None or not (self.writable or connection.in_transaction):
            connection = self._local.connection = self.connect()
        return connection

    def rows(self, sql: str, *values: object) -> list[Any]:
        with explained(self.folder):
            return self.connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """This thread sees the catalogue as it is now, whatever others write meanwhile."""
        with explained(self.folder):
            connection = self.connection
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN")
            try:
                connection.execute("SELECT 1 FROM encoders").fetchall()
                yield connection
            finally:
                connection.rollback()

    @contextmanager
    def outside_snapshot(self) -> Iterator[None]:
        """See the latest state even if this thread is `reading`, as whatever writes must."""
        held = self.connection
        if held.in_transaction:
            self._local.connection = self.connect()
        try:
            yield
        finally:
            if held.in_transaction:
                self._local.connection = held

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Held for every write and checkpoint, and waited for as long as it takes.

        SQLite's own locks let a checkpoint begin during another connection's commit, and before
        version 3.51.3 that can lose the commit: https://sqlite.org/wal.html#the_wal_reset_bug
        """
        self.require_writable()
        # Threads queue first, as waiting for the file's lock means sleeping and trying again.
        with self._queue, lock(self.folder, "writing").acquire(poll_interval=POLL_SECONDS):
            yield

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and durable at the end."""
        with self._turn(), explained(self.folder), self.outside_snapshot():
            connection = self.connection
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    def require_writable(self) -> None:
        if not self.writable:
            raise LibraryError(f"the library {self.folder} is read-only")

    def rewrite(self) -> None:
        """Deleting overwrites a row, but not a copy that SQLite left when it once moved the row."""
        with self._turn():
            self.rows("VACUUM")

    def _checkpoint(self) -> bool:
        # One that waits for readers would hold up writers.
        with self._turn(), explained(self.folder), _impatient(self.connection):
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def empty_log(self, seconds: float = 0) -> None:
        """Drop old versions of pages from the disk, if their readers finish within `seconds`."""
        deadline = time.monotonic() + seconds
        while not self._checkpoint() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)

    def close(self) -> None:
        with self._connecting:
            for connection in list(self._connections):
                connection.close()
            self._local = threading.local()
