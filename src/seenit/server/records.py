"""Jobs as they are stored. A job is accepted once its files and its row are on the disk."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from seenit.server.state import State, matching, now
from seenit.server.text import to_json
from seenit.types import Verdict

JobKind = Literal["check", "add", "compare", "shots", "repeats", "duplicates"]
SELECT = (
    "SELECT id, kind, owner, (SELECT name FROM tokens WHERE id = owner), created, finished,"
    " kept_until, verdict, error, options, result FROM jobs"
)


@dataclass(frozen=True)
class Upload:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Record:
    id: str
    kind: JobKind
    owner: str
    owner_name: str
    created: str
    finished: str | None
    kept_until: str | None
    verdict: Verdict | None
    error: str | None
    options: dict[str, Any]
    result: Any
    files: list[Upload]
    folder: Path

    @property
    def paths(self) -> list[Path]:
        return [upload_path(self.folder, position) for position in range(len(self.files))]


def upload_path(folder: Path, position: int) -> Path:
    """A caller's name for a file never reaches the disk."""
    return folder / f"{position:03}"


class Records:
    def __init__(self, state: State) -> None:
        self._state = state

    def _record(self, row: Any) -> Record:
        *columns, options, result = row
        sql = "SELECT name, size, sha256 FROM files WHERE job = ? ORDER BY position"
        files = [Upload(*file) for file in self._state.run(sql, row[0])]
        parsed = json.loads(options), json.loads(result or "null")
        values: list[Any] = [*columns, *parsed, files, self._state.uploads / row[0]]
        return Record(*values)

    def get(self, id: str) -> Record | None:
        rows = self._state.run(f"{SELECT} WHERE id = ?", id)
        return self._record(rows[0]) if rows else None

    def newest(
        self,
        owner: str | None,
        kind: JobKind | None,
        verdict: Verdict | None,
        limit: int,
        offset: int,
    ) -> tuple[list[Record], int]:
        where, values = matching({"owner = ?": owner, "kind = ?": kind, "verdict = ?": verdict})
        sql = f"{SELECT} WHERE {where} ORDER BY key DESC LIMIT ? OFFSET ?"
        records = [self._record(row) for row in self._state.run(sql, *values, limit, offset)]
        return records, self._state.value(f"SELECT count(*) FROM jobs WHERE {where}", *values)

    def unfinished(self) -> list[str]:
        return self._state.column("SELECT id FROM jobs WHERE finished IS NULL ORDER BY key")

    def insert(
        self, id: str, kind: JobKind, owner: str, options: dict[str, Any], files: list[Upload]
    ) -> None:
        with self._state.writing():
            sql = "INSERT INTO jobs (id, kind, owner, options, created) VALUES (?, ?, ?, ?, ?)"
            self._state.run(sql, id, kind, owner, to_json(options), now())
            for position, file in enumerate(files):
                sql = "INSERT INTO files VALUES (?, ?, ?, ?, ?, 0)"
                self._state.run(sql, id, position, file.name, file.size, file.sha256)

    def finish(self, id: str, result: object, verdict: Verdict | None, error: str | None) -> bool:
        """False if the job was deleted meanwhile."""
        sql = (
            "UPDATE jobs SET finished = ?, result = ?, verdict = ?, error = ? WHERE id = ?"
            " RETURNING id"
        )
        with self._state.writing():
            return bool(self._state.run(sql, now(), to_json(result), verdict, error, id))
