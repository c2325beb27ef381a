"""Search: segments propose candidates, which are compared exactly along with recent additions."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.fingerprint import Hits
from seenit.store import descriptors
from seenit.store.descriptors import Layout, description_of
from seenit.store.folder import segment_path
from seenit.store.neighbours import SHARES, Neighbours, exact, share_of

QUERIES_AT_ONCE = 192
COMPARISONS = 4_000_000
"""Of those queries with indexed vectors, in all, where the bounds on probes allow."""
LEAST_PROBES, MOST_PROBES = 6, 64
ALIKE = 0.85
"""Queries with this cosine would probe much the same lists, so one of them probes for both."""
WHOLE_PAGES = 2
"""So many of each row's best candidates bring the rest of the page that they are stored in."""
STRETCHES, IN_A_STRETCH = 24, 112
"""So many of the very best bring their stretch of some 40 s, and the one on either side."""
Spread = Callable[[Callable[..., Any], list[Any]], Iterable[Any]]
"""`itertools.starmap`, or its like on a cluster. Each call's first argument is a segment's path."""
Wanted = dict[int, tuple[int, ...]]
"""The rows to search a segment for, each with the descriptions to leave out."""


def _probes(pairs: int, lists: int) -> int:
    return max(LEAST_PROBES, min(MOST_PROBES, lists * COMPARISONS // pairs))


def _distinct(queries: Floats) -> Floats:
    alike, chosen = queries @ queries.T >= ALIKE, np.ones(len(queries), bool)
    for row in range(len(queries)):
        if chosen[row]:
            chosen[row + 1 :] &= ~alike[row, row + 1 :]
    return queries[chosen]


def _crowded(wanted: Wanted, found: Neighbours, depth: int, bars: Floats, share: int) -> Wanted:
    """The rows for which the segment may hold something better, behind a reference's surplus."""
    counts = np.bincount(found.rows, minlength=len(bars))
    floors = np.full(len(bars), np.inf)
    np.minimum.at(floors, found.rows, found.scores.astype(np.float64))
    cut_short = found[((counts == depth) & (floors > bars))[found.rows]]
    pairs = np.stack([cut_short.rows, description_of(cut_short.addresses)], axis=1)
    served = defaultdict(list)
    for (row, description), count in zip(
        *np.unique(pairs, axis=0, return_counts=True), strict=True
    ):
        if count > share:
            served[int(row)].append(int(description))
    return {row: (*wanted[row], *more) for row, more in served.items()}


def _propose(
    sizes: dict[Path, int], queries: Floats, k: int, spread: Spread
) -> tuple[Neighbours, list[Path]]:
    """Each row's k best by the segments' estimates, and the segments that couldn't be used."""
    from seenit.store import segments

    depth, share = 2 * k, share_of(k)
    probes = partial(_probes, len(queries) * sum(sizes.values()))
    pending: dict[Path, Wanted] = {path: dict.fromkeys(range(len(queries)), ()) for path in sizes}
    best, unusable = Neighbours.joined([]), []
    for _ in range(SHARES):
        jobs = [(path, queries, wanted, depth, probes) for path, wanted in pending.items()]
        results = spread(segments.search, jobs)
        answers = dict(zip(pending, results, strict=True))
        unusable += [path for path, answer in answers.items() if answer is None]
        found = {path: answer for path, answer in answers.items() if answer is not None}
        best = Neighbours.joined([best, *found.values()]).best(k, share)
        bars = best.bars(len(queries), k)
        pending = {
            path: again
            for path, answer in found.items()
            if (again := _crowded(pending[path], answer, depth, bars, share))
        }
        if not pending:
            break
    return best, unusable


def _surroundings(layout: Layout, proposed: Neighbours) -> Ints:
    """Pages that every row is compared with: what one frame of a copy finds, the rest find too."""
    leading = proposed.best(WHOLE_PAGES, 1)
    stretches = leading.addresses[np.argsort(-leading.scores, kind="stable")] // IN_A_STRETCH
    _, firsts = np.unique(stretches, return_index=True)
    starts = stretches[np.sort(firsts)[:STRETCHES], None] * IN_A_STRETCH
    around = starts + np.arange(-IN_A_STRETCH, 2 * IN_A_STRETCH)
    return np.unique(layout.page_of(np.append(leading.addresses, around)))


def _nearest(
    connection: sqlite3.Connection,
    folder: Path,
    layout: Layout,
    queries: Floats,
    k: int,
    spread: Spread,
) -> Neighbours:
    sql = "SELECT segment, size FROM segments WHERE encoder = ?"
    listed = connection.execute(sql, (layout.encoder,))
    sizes = {segment_path(folder, segment): size for segment, size in listed}
    unindexed = descriptors.held_by(connection, layout.encoder, None)
    if not sizes:
        return exact(queries, descriptors.stream(connection, layout, unindexed), k)
    proposed, unusable = _propose(sizes, _distinct(queries), k, spread)
    # A segment may be lost, or replaced since this snapshot began. That costs time, never a match.
    for path in unusable:
        unindexed |= descriptors.held_by(connection, layout.encoder, path.stem)
    proposed = proposed[~np.isin(description_of(proposed.addresses), list(unindexed))]
    pages = _surroundings(layout, proposed)
    others = np.unique(proposed.addresses[~np.isin(layout.page_of(proposed.addresses), pages)])
    blocks = chain(
        descriptors.pages(connection, layout, pages),
        [(others, layout.vectors(descriptors.fetch(connection, layout, others)))],
        descriptors.stream(connection, layout, unindexed),
    )
    return exact(queries, blocks, k)


def _keys(connection: sqlite3.Connection, descriptions: Ints) -> Ints:
    distinct, places = np.unique(descriptions, return_inverse=True)
    rows = connection.execute(
        "SELECT descriptions.key FROM json_each(?) CROSS JOIN descriptions ON description = value",
        (json.dumps(distinct.tolist()),),
    )
    keys: Ints = np.array([key for (key,) in rows], np.int64)[places]
    return keys


def search(
    connection: sqlite3.Connection, folder: Path, vectors: Floats, k: int, spread: Spread
) -> Hits:
    layout = descriptors.layout_of(connection)
    parts = []
    for start in range(0, len(vectors), QUERIES_AT_ONCE):
        layout.require(vectors)
        queries = np.ascontiguousarray(vectors[start : start + QUERIES_AT_ONCE], np.float32)
        part = _nearest(connection, folder, layout, queries, k, spread)
        parts.append(Neighbours(part.rows + start, part.addresses, part.scores))
    found = Neighbours.joined(parts)
    distinct, places = np.unique(found.addresses, return_inverse=True)
    records = descriptors.fetch(connection, layout, distinct)
    keys = _keys(connection, description_of(found.addresses))
    return Hits(found.rows, keys, records["track"][places], records["time"][places], found.scores)
