"""Triplets from a table of pairs that a teacher has scored."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from seenit.errors import SeenitError
from seenit.tables import read_table
from seenit.training.region.footage import Footage
from seenit.training.region.mining import Miner
from seenit.training.region.triplets import Triplet, hold_out

POSITIVE = 0.5
Scores = Mapping[tuple[Path, Path], float]


def read_pairs(table: Path) -> Scores:
    """Columns `query`, `reference` and `score`, with paths from the table's own folder."""
    scores = {}
    for row in read_table(table, "query", "reference", "score"):
        try:
            score = float(row["score"])
        except ValueError:
            score = math.nan
        if not 0 <= score <= 1:
            raise SeenitError(f"{table}: scores run from 0 to 1, not {row['score']!r}")
        query, reference = ((table.parent / row[side]).resolve() for side in ("query", "reference"))
        for path in query, reference:
            if not path.is_file():
                raise SeenitError(f"{table}: there is no file {path}")
        scores[query, reference] = score
    return scores


class Taught:
    """A negative is one that the teacher scored low, or a lookalike that it didn't list."""

    def __init__(
        self,
        footage: Footage,
        scored: Mapping[int, Mapping[int, float]],
        queries: Sequence[int],
        miner: Miner,
    ) -> None:
        self._footage = footage
        self._positives: dict[int, list[tuple[int, float]]] = {}
        self._negatives: dict[int, list[tuple[int, float]]] = {}
        for query in queries:
            listed = scored[query]
            lookalikes = [
                (other, 0.0)
                for other, _ in miner.nearest(query, 0)
                if other not in listed and query not in scored.get(other, ())
            ]
            self._positives[query] = [pair for pair in listed.items() if pair[1] >= POSITIVE]
            self._negatives[query] = [pair for pair in listed.items() if pair[1] < POSITIVE]
            self._negatives[query] += lookalikes
        self.anchors = [q for q in queries if self._positives[q] and self._negatives[q]]

    def draw(self, anchor: int, dice: Random) -> Triplet:
        (positive, high), (negative, low) = (
            dice.choice(side[anchor]) for side in (self._positives, self._negatives)
        )
        footage = self._footage
        return Triplet(footage[anchor][0], footage[positive][0], footage[negative][0], (high, low))


def taught_triplets(footage: Footage, scores: Scores) -> tuple[Taught, Taught]:
    """To train on and to validate on, with no query in both."""
    numbers = {path: number for number, path in enumerate(footage.files)}
    scored: dict[int, dict[int, float]] = {}
    for (query, reference), score in scores.items():
        if query in numbers and reference in numbers:
            scored.setdefault(numbers[query], {})[numbers[reference]] = score
    miner = Miner(footage, range(len(footage)))
    training, validation = (
        Taught(footage, scored, queries, miner) for queries in hold_out(list(scored))
    )
    if not training.anchors:
        raise SeenitError(f"no query has both a pair that scores {POSITIVE} or more and a negative")
    return training, validation
