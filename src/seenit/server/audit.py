"""What people did, in order. Entries are only ever added."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Literal

from seenit.server.state import State, now
from seenit.types import Verdict

Action = Literal[
    "confirm",
    "dismiss",
    "undo",
    "add_reference",
    "remove_reference",
    "ignore_stretches",
    "set_collection",
    "delete_job",
    "create_token",
    "revoke_token",
]
PAGE = 1000


@dataclass(frozen=True)
class Actor:
    name: str
    token: str | None = None


COMMAND_LINE = Actor("command line")


@dataclass(frozen=True)
class Entry:
    id: int
    time: str
    actor: str
    token: str | None
    action: Action
    subject: str
    note: str | None
    sha256: str | None
    reference: str | None
    machine_verdict: Verdict | None
    machine_score: float | None


COLUMNS = [field.name for field in fields(Entry)]


class Audit:
    def __init__(self, state: State) -> None:
        self._state = state

    def record(
        self,
        actor: Actor,
        action: Action,
        subject: str,
        *,
        note: str | None = None,
        sha256: str | None = None,
        reference: str | None = None,
        verdict: Verdict | None = None,
        score: float | None = None,
    ) -> None:
        with self._state.writing():
            self._state.run(
                "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(now(), actor.name, actor.token, action, subject),
                *(note, sha256, reference, verdict, score),
            )

    def newest(self, limit: int, offset: int) -> tuple[list[Entry], int]:
        sql = "SELECT * FROM audit ORDER BY id DESC LIMIT ? OFFSET ?"
        entries = [Entry(*row) for row in self._state.run(sql, limit, offset)]
        return entries, self._state.value("SELECT count(*) FROM audit")

    def pages(self) -> Iterator[list[Entry]]:
        """The whole log, oldest first."""
        last, sql = 0, "SELECT * FROM audit WHERE id > ? ORDER BY id LIMIT ?"
        while entries := [Entry(*row) for row in self._state.run(sql, last, PAGE)]:
            yield entries
            last = entries[-1].id
