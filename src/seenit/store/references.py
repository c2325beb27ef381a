"""The list of references and their collections."""

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, get_args

from seenit.errors import LibraryError, SeenitError
from seenit.settings import Policy
from seenit.store.database import Database
from seenit.types import Collection, Evidence, Reference, Span

if TYPE_CHECKING:
    from seenit.fingerprint import Fingerprint

ID_LENGTH = 10
PAGE = 1000
LARGEST = 2**63 - 1
SELECT = (
    "SELECT key, name, id, sha256, kind, duration, width, height, collection, label, added,"
    " preview_count, ignored FROM refs"
)


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _reference(row: Sequence[Any]) -> Reference:
    _, name, id, sha256, kind, duration, width, height, collection, label, added, *rest = row
    preview_count, ignored = rest
    return Reference(
        reference=_text(name),
        id=id,
        sha256=sha256,
        kind=kind,
        duration=duration,
        width=width,
        height=height,
        collection=_text(collection),
        label=None if label is None else _text(label),
        added=added,
        has_previews=preview_count > 0,
        ignored=tuple(Span(*span) for span in json.loads(ignored)),
    )


def _filter(search: str, collection: str | None) -> tuple[str, list[bytes]]:
    tests = {"instr(searchable, ?)": search.casefold() or None, "collection = ?": collection}
    wanted = {test: _bytes(text) for test, text in tests.items() if text is not None}
    return " AND ".join(wanted) or "1", list(wanted.values())


def _merged(spans: Sequence[Span], duration: float) -> list[list[float]]:
    merged: list[list[float]] = []
    for span in sorted(spans):
        if not (0 <= span.start < span.end < math.inf and span.start < duration):
            raise SeenitError(
                f"can't ignore {span.start:g} s to {span.end:g} s: a stretch must start before it "
                f"ends, and within the reference's {duration:g} s"
            )
        if merged and span.start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], float(span.end))
        else:
            merged.append([float(span.start), float(span.end)])
    return merged


def insert(
    connection: sqlite3.Connection,
    fingerprint: "Fingerprint",
    name: str,
    sha256: str,
    collection: str,
    label: str | None,
) -> int:
    id = next(
        sha256[:length]
        for length in range(ID_LENGTH, len(sha256) + 1)
        if not connection.execute("SELECT 1 FROM refs WHERE id = ?", [sha256[:length]]).fetchall()
    )
    columns = {
        "name": _bytes(name),
        "id": id,
        "sha256": sha256,
        "kind": fingerprint.kind,
        "duration": float(fingerprint.duration),
        "width": int(fingerprint.width),
        "height": int(fingerprint.height),
        "collection": _bytes(collection),
        "label": None if label is None else _bytes(label),
        "added": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "preview_count": len(fingerprint.previews),
        "searchable": _bytes("\0".join([name, label or "", id]).casefold()),
    }
    sql = f"INSERT INTO refs ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"
    key = connection.execute(sql, columns).lastrowid
    assert key
    return key


class References:
    """The part of `Store` that knows nothing of pictures or sound, and so loads no NumPy."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def _one(self, column: str, value: object) -> Reference | None:
        rows = self.database.rows(f"{SELECT} WHERE {column} = ?", value)
        return _reference(rows[0]) if rows else None

    def find(self, sha256: str) -> Reference | None:
        return self._one("sha256", sha256)

    def by_key(self, key: int) -> Reference | None:
        return self._one("key", int(key))

    def by_id(self, id: str) -> Reference | None:
        return self._one("id", id) if id.isascii() else None

    def lacking(self, ids: Sequence[str]) -> list[str]:
        """Those of these ids that no reference has."""
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM refs)"
        return [id for (id,) in self.database.rows(sql, json.dumps(ids))]

    def key(self, id: str) -> int:
        """The store's own number for a reference. It is never given to another."""
        sql = "SELECT key FROM refs WHERE id = CAST(? AS TEXT)"
        key: int | None = self.database.value(sql, _bytes(id))
        if key is None:
            raise LibraryError(f"the library has no reference with the id {id}")
        return key

    def get(self, id: str) -> Reference:
        with self.database.reading():
            reference = self.by_key(self.key(id))
        assert reference
        return reference

    def __len__(self) -> int:
        count: int = self.database.value("SELECT count(*) FROM refs")
        return count

    def count(self, search: str = "", collection: str | None = None) -> int:
        where, values = _filter(search, collection)
        count: int = self.database.value(f"SELECT count(*) FROM refs WHERE {where}", *values)
        return count

    def references(
        self,
        search: str = "",
        collection: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Iterator[Reference]:
        """In the order added. `search` is literal text in the name, label or id, in any case."""
        where, values = _filter(search, collection)
        # A page at a time: an open cursor would pin a snapshot for as long as the caller dawdles.
        sql = f"{SELECT} WHERE {where} AND key > ? ORDER BY key LIMIT ? OFFSET ?"
        left, last, offset = LARGEST if limit is None else limit, 0, min(offset, LARGEST)
        while left > 0 and (
            rows := self.database.rows(sql, *values, last, min(left, PAGE), offset)
        ):
            yield from map(_reference, rows)
            left, last, offset = left - len(rows), rows[-1][0], 0

    def ignore(self, id: str, spans: Sequence[Span]) -> Reference:
        """Replace the stretches that are not to be matched. Those that overlap become one."""
        with self.database.writing() as connection:
            ignored = json.dumps(_merged(spans, self.get(id).duration))
            connection.execute("UPDATE refs SET ignored = ? WHERE id = ?", (ignored, id))
            return self.get(id)

    def collections(self) -> list[Collection]:
        """Those that hold a reference or have been given settings."""
        sql = "SELECT DISTINCT collection FROM refs UNION SELECT name FROM collections ORDER BY 1"
        return [self.collection(_text(name)) for (name,) in self.database.rows(sql)]

    def collection(self, name: str) -> Collection:
        sql = "SELECT flag, review, evidence FROM collections WHERE name = ?"
        for flag, review, evidence in self.database.rows(sql, _bytes(name)):
            return Collection(name, flag, review, tuple(json.loads(evidence)))
        return Collection(name)

    def set_collection(self, collection: Collection) -> None:
        flag, review, evidence = collection.flag, collection.review, collection.evidence
        if not all(threshold is None or 0 < threshold <= 1 for threshold in (flag, review)):
            raise SeenitError("a collection's thresholds must be above 0, and 1 at most")
        Policy().within(collection)
        if not evidence or not set(evidence) <= set(get_args(Evidence)):
            raise SeenitError("a collection's evidence must be picture, sound or both")
        with self.database.writing() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO collections VALUES (?, ?, ?, ?)",
                (_bytes(collection.name), flag, review, json.dumps(evidence)),
            )
