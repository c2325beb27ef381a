"""A benchmark on disk: references, queries and the truth, as three CSV tables."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from seenit.errors import SeenitError
from seenit.evaluation.metrics import Ties
from seenit.tables import read_number, read_table, save_table
from seenit.types import Segment

SOUGHT = {
    "clip": "video",
    "still": "video",
    "image": "image",
    "image_in_video": "image",
    "sound": "sound",
}
"""Each kind of query, and the kind of reference that it copies."""

ROLES = ("copy", "unrelated", "lookalike")
MIRRORED = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


@dataclass(frozen=True)
class Registered:
    """A reference."""

    id: str
    path: Path
    kind: str


@dataclass(frozen=True)
class Query:
    id: str
    path: Path
    kind: str
    role: str
    tier: str
    edits: tuple[str, ...]
    likeness: str = ""
    """What a lookalike shares with a reference: `camera`, `scene` or `leader`."""
    source: str = ""
    """The file that it was made from."""


@dataclass(frozen=True)
class Pair:
    """A stretch of a query that is a stretch of a reference, in truth or by a method's account."""

    query: str
    reference: str
    query_start: float = 0.0
    query_end: float = 0.0
    ref_start: float = 0.0
    ref_end: float = 0.0
    speed: float = 1.0
    mirrored: bool | None = None
    score: float = 1.0

    @property
    def key(self) -> tuple[str, str]:
        return self.query, self.reference

    @property
    def segment(self) -> Segment:
        return Segment(self.query_start, self.query_end, self.ref_start, self.ref_end, self.speed)


@dataclass(frozen=True)
class Benchmark:
    folder: Path
    references: tuple[Registered, ...]
    queries: tuple[Query, ...]
    truth: tuple[Pair, ...]
    ties: Ties = "false_first"
    reserved: Mapping[str, Collection[str]] = field(default_factory=dict)
    """References that are ranked only for some queries, as SVD's labelled candidates are."""

    def counts(self, pair: Pair) -> bool:
        """Whether a prediction is judged at all. A query may be among the references itself."""
        allowed = self.reserved.get(pair.reference)
        return pair.query != pair.reference and (allowed is None or pair.query in allowed)

    def only(self, kinds: Collection[str]) -> "Benchmark":
        return self.where(lambda query: query.kind in kinds)

    def where(self, is_wanted: Callable[[Query], bool]) -> "Benchmark":
        """The same references, and some of the queries."""
        queries = tuple(filter(is_wanted, self.queries))
        ids = {query.id for query in queries}
        truth = tuple(pair for pair in self.truth if pair.query in ids)
        return replace(self, queries=queries, truth=truth)

    def save(self) -> None:
        tables: dict[str, tuple[Any, Sequence[Any]]] = {
            "references": (Registered, self.references),
            "queries": (Query, self.queries),
            "truth": (Pair, self.truth),
        }
        for name, (kind, records) in tables.items():
            header = [column.name for column in fields(kind) if column.name != "score"]
            rows = ([self._cell(cell) for cell in astuple(row)[: len(header)]] for row in records)
            save_table(self.folder / f"{name}.csv", header, rows)

    def _cell(self, value: object) -> object:
        if isinstance(value, Path):
            inside = value.is_relative_to(self.folder)
            return (value.relative_to(self.folder) if inside else value).as_posix()
        if isinstance(value, tuple):
            return " ".join(value)
        if isinstance(value, bool):
            return int(value)
        return round(value, 3) if isinstance(value, float) else value

    @staticmethod
    def is_at(folder: Path) -> bool:
        return all((folder / f"{name}.csv").exists() for name in ("references", "queries", "truth"))

    @classmethod
    def load(cls, folder: Path) -> "Benchmark":
        folder = folder.absolute()
        references = tuple(
            _reference(row, folder)
            for row in read_table(folder / "references.csv", "id", "path", "kind")
        )
        queries = tuple(
            _query(row, folder)
            for row in read_table(folder / "queries.csv", "id", "path", "kind", "role")
        )
        path = folder / "truth.csv"
        truth = tuple(pair_of(row, path) for row in read_table(path, "query", "reference"))
        query_ids, reference_ids = {q.id for q in queries}, {r.id for r in references}
        if len(query_ids) < len(queries) or len(reference_ids) < len(references):
            raise SeenitError(f"{folder}: two queries or two references have the same id")
        for pair in truth:
            if pair.query not in query_ids or pair.reference not in reference_ids:
                raise SeenitError(f"{path}: {pair.query} or {pair.reference} is not listed")
            if pair.query_end < pair.query_start or pair.ref_end < pair.ref_start:
                raise SeenitError(f"{path}: a stretch of {pair.query} ends before it starts")
        return cls(folder, references, queries, truth)


def pair_of(row: dict[str, str], path: Path) -> Pair:
    """From a row with the names of `Pair`'s fields. Empty cells keep their defaults."""
    names = "query_start", "query_end", "ref_start", "ref_end", "speed", "score"
    try:
        numbers = {name: read_number(row[name]) for name in names if row.get(name)}
    except ValueError as error:
        raise SeenitError(f"{path}, in a row of {row['query']}: {error}") from error
    if not all(map(math.isfinite, numbers.values())):
        raise SeenitError(f"{path}, in a row of {row['query']}: every number must be finite")
    mirrored = MIRRORED.get(row.get("mirrored", "").lower())
    return Pair(row["query"], row["reference"], mirrored=mirrored, **numbers)


def _reference(row: dict[str, str], folder: Path) -> Registered:
    if (kind := row["kind"].lower()) not in SOUGHT.values():
        kinds = ", ".join(dict.fromkeys(SOUGHT.values()))
        raise SeenitError(f"{folder / 'references.csv'}: {row['id']} needs a kind from {kinds}")
    return Registered(row["id"], folder / row["path"], kind)


def _query(row: dict[str, str], folder: Path) -> Query:
    kind, role = row["kind"].lower(), row["role"].lower()
    if kind not in SOUGHT or role not in ROLES:
        raise SeenitError(
            f"{folder / 'queries.csv'}: {row['id']} needs a kind from {', '.join(SOUGHT)} "
            f"and a role from {', '.join(ROLES)}"
        )
    tier, edits, likeness, source = (
        row.get(name, "") for name in ("tier", "edits", "likeness", "source")
    )
    path, names = folder / row["path"], tuple(edits.split())
    return Query(row["id"], path, kind, role, tier, names, likeness, source)
