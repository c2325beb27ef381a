"""The ground truth of public data sets, and predictions in the layouts of their scorers."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from seenit.errors import SeenitError
from seenit.evaluation.benchmark import (
    SOUGHT,
    Benchmark,
    Pair,
    Query,
    Registered,
    pair_of,
)
from seenit.evaluation.metrics import Ties
from seenit.evaluation.segments import best_scores
from seenit.media.formats import has_media_name
from seenit.media.walking import walk
from seenit.tables import read_table, save_table

TIMES = "query_start", "query_end", "ref_start", "ref_end"


@dataclass(frozen=True)
class Truth:
    """What a data set says about ids, which are the names of its files without their suffix."""

    pairs: Sequence[Pair]
    is_query: Callable[[str], object]
    is_reference: Callable[[str], object]
    kind: str = "clip"
    ties: Ties = "grouped"
    reserved: Mapping[str, Collection[str]] = field(default_factory=dict)


def _lines(path: Path, separator: str | None, count: int) -> Iterator[list[str]]:
    """The cells of each line of a table that has no header."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            cells = [cell.strip().strip('"') for cell in line.split(separator)]
            if len(cells) != count:
                raise SeenitError(
                    f"{path}, line {number}: it has {len(cells)} cells, and should have {count}"
                )
            yield cells


def read_pairs(path: Path, *required: str) -> list[Pair]:
    """A table with DISC21's or VSC2022's column names. Their bare numbers stand for Q and R ids."""
    pairs = []
    for row in read_table(path, "query_id", *required):
        if (reference := row.get("ref_id", row.get("reference_id"))) is None:
            raise SeenitError(f"{path} has no column ref_id or reference_id")
        ids = {
            name: f"{name[0].upper()}{int(id):06}" if id.isdecimal() else id
            for name, id in (("query", row["query_id"]), ("reference", reference))
        }
        if reference:
            pairs.append(pair_of(row | ids, path))
    return pairs


def _lettered(pairs: Sequence[Pair], kind: str, ties: Ties) -> Truth:
    return Truth(pairs, re.compile(r"Q\d+").fullmatch, re.compile(r"R\d+").fullmatch, kind, ties)


def disc21(path: Path) -> Truth:
    """Its header is optional, and a query that copies nothing has an empty second cell."""
    pairs = [Pair(query, ref) for query, ref in _lines(path, ",", 2) if ref and query != "query_id"]
    return _lettered(pairs, "image", "false_first")


def vsc2022(path: Path) -> Truth:
    return _lettered(read_pairs(path, *TIMES), "clip", "grouped")


def fivr(path: Path, labels: Sequence[str]) -> Truth:
    try:
        annotation = json.loads(path.read_bytes())
        pairs = [
            Pair(query, str(reference))
            for query, related in annotation.items()
            for label in labels
            for reference in related.get(label, [])
        ]
    except (ValueError, AttributeError, TypeError) as error:
        raise SeenitError(f"{path} is not FIVR's annotation.json: {error}") from error
    return Truth(pairs, annotation.__contains__, lambda id: True)


def svd(path: Path) -> Truth:
    """A query is ranked against its own labelled candidates and all unlabelled videos."""
    pairs, queries, reserved = [], set(), defaultdict(set)
    for *names, label in _lines(path, None, 3):
        query, reference = (Path(name).stem for name in names)
        if label not in ("0", "1"):
            raise SeenitError(f"{path}: the label of {query} and {reference} is not 0 or 1")
        queries.add(query)
        reserved[reference].add(query)
        if label == "1":
            pairs.append(Pair(query, reference))
    return Truth(
        pairs,
        queries.__contains__,
        lambda id: id in reserved or id not in queries,
        reserved=dict(reserved),
    )


def vcdb(path: Path) -> Truth:
    """From the annotation folder. Each core video is a query, so each pair counts both ways."""
    pairs = []
    for table in sorted(path.glob("*.txt")) if path.is_dir() else [path]:
        for first, second, *clocks in _lines(table, ",", 6):
            ids, (a, b, c, d) = (
                (Path(first).stem, Path(second).stem),
                [_seconds(one, table) for one in clocks],
            )
            pairs += [Pair(ids[0], ids[1], a, b, c, d), Pair(ids[1], ids[0], c, d, a, b)]
    return Truth(pairs, {pair.query for pair in pairs}.__contains__, lambda id: True)


def _seconds(clock: str, path: Path) -> float:
    if not (parts := re.fullmatch(r"(\d+):(\d+):(\d+)", clock)):
        raise SeenitError(f"{path}: {clock!r} is not a time such as 00:01:30")
    return int(parts[1]) * 3600.0 + int(parts[2]) * 60 + int(parts[3])


DATASETS: dict[str, Callable[[Path], Truth]] = {
    "disc21": disc21,
    "vsc2022": vsc2022,
    "fivr": partial(fivr, labels=["ND", "DS"]),
    "fivr-csvr": partial(fivr, labels=["ND", "DS", "CS"]),
    "fivr-isvr": partial(fivr, labels=["ND", "DS", "CS", "IS"]),
    "svd": svd,
    "vcdb": vcdb,
}


def load_dataset(name: str, media: Path, truth_path: Path) -> tuple[Benchmark, int]:
    """The part of a data set that is under `media`, and how many true pairs lack a file."""
    if name not in DATASETS:
        raise SeenitError(f"there is no data set {name!r}: choose from {', '.join(DATASETS)}")
    truth, media = DATASETS[name](truth_path), media.absolute()
    files = {one.path.stem: one.path for one in walk([media]).files if has_media_name(one.path)}
    references = {id: path for id, path in files.items() if truth.is_reference(id)}
    named = [pair for pair in dict.fromkeys(truth.pairs) if pair.query != pair.reference]
    pairs = tuple(pair for pair in named if pair.query in files and pair.reference in references)
    if not pairs:
        raise SeenitError(f"{media} has the files of no true pair in {truth_path}")
    copies = {pair.query for pair in pairs}
    benchmark = Benchmark(
        media,
        tuple(Registered(id, path, SOUGHT[truth.kind]) for id, path in references.items()),
        tuple(
            Query(id, path, truth.kind, "copy" if id in copies else "unrelated", "", ())
            for id, path in files.items()
            if truth.is_query(id)
        ),
        pairs,
        truth.ties,
        truth.reserved,
    )
    return benchmark, len({pair.key for pair in named} - {pair.key for pair in pairs})


def write_predictions(folder: Path, label: str, pairs: Iterable[Pair]) -> None:
    """DISC21's submission, and those of VSC2022's descriptor and matching tracks."""
    ranked = sorted(pairs, key=lambda pair: -pair.score)
    scored = [(*key, score) for key, score in best_scores(ranked).items()]
    folder.mkdir(exist_ok=True)
    save_table(folder / f"{label}.disc21.csv", ["query_id", "reference_id", "score"], scored)
    save_table(folder / f"{label}.vsc2022-pairs.csv", ["query_id", "ref_id", "score"], scored)
    save_table(
        folder / f"{label}.vsc2022.csv",
        ["query_id", "ref_id", *TIMES, "score"],
        ((*pair.key, *(getattr(pair, name) for name in TIMES), pair.score) for pair in ranked),
    )
