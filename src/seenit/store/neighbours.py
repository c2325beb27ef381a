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

SHARES = 4


def share_of(k: int) -> int:
    """How many of a vector's k neighbours may come from one reference."""
    return -(-k // SHARES)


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
        # One key sorts several times faster than two. An estimated cosine may pass 1.
        ordered = self[np.argsort(self.rows * 8.0 - self.scores.clip(-3, 3), kind="stable")]
        pairs = ordered.rows << 39 | description_of(ordered.addresses)
        by_pair = np.argsort(pairs, kind="stable")
        fair = ordered[np.sort(by_pair[ranks(pairs[by_pair]) < share])]
        return fair[ranks(fair.rows) < k]

    def bars(self, rows: int, k: int) -> Floats:
        """After `best`: the score that a newcomer to each row has to beat."""
        bars, last = np.full(rows, -np.inf), self[ranks(self.rows) == k - 1]
        bars[last.rows] = last.scores
        return bars


def _in_block(
    queries: Floats, addresses: Ints, vectors: Floats, k: int, bars: Floats
) -> Neighbours:
    """Every pair that could be among the best, and few others: sorting them is what costs."""
    scores, share = queries @ vectors.T, share_of(k)
    starts = np.flatnonzero(np.diff(description_of(addresses), prepend=-1))
    if len(starts) >= k and np.isinf(bars).any():
        # k references each have something this good.
        peaks = np.maximum.reduceat(scores, starts, axis=1)
        bars = np.maximum(bars, np.partition(peaks, -k, axis=1)[:, -k])
    hopeful = scores >= bars.astype(np.float32)[:, None]
    for start, end in pairwise([*starts.tolist(), len(addresses)]):
        if end - start > 8 * share and hopeful[:, start:end].sum() > share * len(queries):
            chosen = np.zeros((len(queries), end - start), bool)
            top = np.argpartition(scores[:, start:end], -share, axis=1)[:, -share:]
            np.put_along_axis(chosen, top, True, axis=1)
            hopeful[:, start:end] &= chosen
    rows, columns = np.divmod(np.flatnonzero(hopeful), max(1, len(addresses)))
    return Neighbours(rows, addresses[columns], scores[rows, columns])


def exact(queries: Floats, blocks: Iterable[tuple[Ints, Floats]], k: int) -> Neighbours:
    """Compare with every stored vector: right for recent additions, and the index's oracle."""
    found, bars = Neighbours.joined([]), np.full(len(queries), -np.inf)
    for addresses, vectors in blocks:
        found = Neighbours.joined([found, _in_block(queries, addresses, vectors, k, bars)])
        found = found.best(k, share_of(k))
        bars = found.bars(len(queries), k)
    return found
