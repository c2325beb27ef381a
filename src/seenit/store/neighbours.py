"""Nearest neighbours, of which no one reference may supply more than a share.

Without that limit an hour of a static camera would fill every place, and hide a copy of anything
else that looks like it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.store.descriptors import description_of

QUERIES_AT_ONCE = 512


def share_of(k: int) -> int:
    """How many of a vector's k neighbours may come from one reference."""
    return -(-k // 4)


def ranks(groups: Ints) -> Ints:
    """Each item's place in its run of equal values."""
    places = np.arange(len(groups))
    starts = np.diff(groups, prepend=groups[:1]) != 0
    return places - np.maximum.accumulate(places * starts)


@dataclass(frozen=True)
class Neighbours:
    """Pairs of a query's row and a stored descriptor."""

    rows: Ints
    addresses: Ints
    scores: Floats

    def __getitem__(self, chosen: Ints) -> "Neighbours":
        return Neighbours(self.rows[chosen], self.addresses[chosen], self.scores[chosen])

    @staticmethod
    def of(rows: Ints, addresses: Ints, scores: Floats) -> "Neighbours":
        """From tables with a line for each of `rows`."""
        return Neighbours(rows.repeat(scores.shape[1]), addresses.ravel(), scores.ravel())

    @staticmethod
    def joined(parts: Iterable["Neighbours"]) -> "Neighbours":
        nothing = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32)
        columns = zip(nothing, *((p.rows, p.addresses, p.scores) for p in parts), strict=True)
        return Neighbours(*map(np.concatenate, columns))

    def best(self, k: int, share: int) -> "Neighbours":
        """For each row the best k, with at most `share` from one reference; best first."""
        ordered = self[np.lexsort((self.addresses, -self.scores, self.rows))]
        pairs = ordered.rows << 39 | description_of(ordered.addresses)
        by_pair = np.argsort(pairs, kind="stable")
        fair = ordered[np.sort(by_pair[ranks(pairs[by_pair]) < share])]
        return fair[ranks(fair.rows) < k]


def _top(scores: Floats, k: int) -> Ints:
    """The columns of each line's k highest scores."""
    return np.argpartition(scores, -min(k, scores.shape[1]), axis=1)[:, -k:]


def _in_block(queries: Floats, addresses: Ints, vectors: Floats, k: int) -> Neighbours:
    scores, share = queries @ vectors.T, share_of(k)
    starts = np.flatnonzero(np.diff(description_of(addresses), prepend=-1))
    sizes = np.diff(starts, append=len(addresses))
    short = np.flatnonzero((sizes <= share).repeat(sizes))
    columns = np.hstack(
        [np.broadcast_to(short, (len(queries), len(short)))]
        + [
            start + _top(scores[:, start:end], share)
            for start, end in pairwise([*starts.tolist(), len(addresses)])
            if end - start > share
        ]
    )
    columns = np.take_along_axis(columns, _top(np.take_along_axis(scores, columns, 1), k), 1)
    rows = np.arange(len(queries))
    return Neighbours.of(rows, addresses[columns], np.take_along_axis(scores, columns, 1))


def exact(queries: Floats, blocks: Iterable[tuple[Ints, Floats]], k: int) -> Neighbours:
    """Compare with every stored vector: right for recent additions, and the index's oracle."""
    found = Neighbours.joined([])
    for addresses, vectors in blocks:
        found = Neighbours.joined([found, _in_block(queries, addresses, vectors, k)])
        found = found.best(k, share_of(k))
    return found
