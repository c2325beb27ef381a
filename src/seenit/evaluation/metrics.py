"""Metrics of scored query-reference pairs, by the definitions of the public benchmarks."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from seenit.arrays import Floats

Name = TypeVar("Name", bound=Hashable)
Ties = Literal["false_first", "grouped"]
"""DISC21 ranks false pairs first among equal scores. VSC2022 takes equal scores as one step."""


@dataclass(frozen=True)
class Curve:
    """Precision and recall as the threshold falls through `scores`."""

    scores: Floats
    precisions: Floats
    recalls: Floats

    @property
    def average_precision(self) -> float:
        """The sum of precision times the gain in recall, with no interpolation."""
        return float(self.precisions @ np.diff(self.recalls, prepend=0))

    def recall_at(self, precision: float) -> float:
        return float(self.recalls[self.precisions >= precision].max(initial=0))


@dataclass(frozen=True)
class Confusion:
    """Yes-or-no decisions at one threshold."""

    threshold: float
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def precision(self) -> float:
        """1 where nothing was claimed."""
        claimed = self.true_positives + self.false_positives
        return self.true_positives / claimed if claimed else 1.0

    @property
    def recall(self) -> float:
        return self.true_positives / max(1, self.true_positives + self.false_negatives)

    @property
    def f1(self) -> float:
        wrong = self.false_positives + self.false_negatives
        return 2 * self.true_positives / max(1, 2 * self.true_positives + wrong)

    @property
    def accuracy(self) -> float:
        right = self.true_positives + self.true_negatives
        return right / max(1, right + self.false_positives + self.false_negatives)


def curve(
    scores: ArrayLike, is_true: ArrayLike, positives: int | None = None, ties: Ties = "false_first"
) -> Curve:
    """From arrays of any one shape. `positives` also counts true pairs that got no score."""
    scores, is_true = np.ravel(scores).astype(float), np.ravel(is_true).astype(bool)
    order = np.lexsort((is_true, -scores))
    scores, found = scores[order], np.cumsum(is_true[order])
    steps = np.arange(len(scores))
    if ties == "grouped":
        steps = steps[np.diff(scores, append=-np.inf) != 0]
    total = int(is_true.sum()) if positives is None else positives
    return Curve(scores[steps], found[steps] / (steps + 1), found[steps] / max(1, total))


def pair_curve(
    scores: Mapping[tuple[Name, Name], float],
    truth: Collection[tuple[Name, Name]],
    ties: Ties = "false_first",
) -> Curve:
    """One ranking of the (query, reference) pairs of all queries."""
    true = set(truth)
    return curve(list(scores.values()), [pair in true for pair in scores], len(true), ties)


def micro_ap(
    scores: Mapping[tuple[Name, Name], float],
    truth: Collection[tuple[Name, Name]],
    ties: Ties = "false_first",
) -> float:
    """uAP: high only if one threshold serves every query."""
    return pair_curve(scores, truth, ties).average_precision


def mean_ap(
    scores: Mapping[tuple[Name, Name], float],
    truth: Collection[tuple[Name, Name]],
    ties: Ties = "false_first",
) -> float:
    """mAP: each query with a true pair is ranked alone. A true pair with no score adds 0."""
    true_by_query: dict[Name, list[tuple[Name, Name]]] = defaultdict(list)
    scores_by_query: dict[Name, dict[tuple[Name, Name], float]] = defaultdict(dict)
    for pair in truth:
        true_by_query[pair[0]].append(pair)
    for pair, score in scores.items():
        scores_by_query[pair[0]][pair] = score
    each = [micro_ap(scores_by_query[query], true, ties) for query, true in true_by_query.items()]
    return float(np.mean(each)) if each else 0.0


def confusion(copies: ArrayLike, negatives: ArrayLike, threshold: float) -> Confusion:
    """From the scores of what should reach the threshold, and of what should not."""
    found, raised = np.ravel(copies) >= threshold, np.ravel(negatives) >= threshold
    counts = found.sum(), raised.sum(), (~found).sum(), (~raised).sum()
    return Confusion(threshold, *map(int, counts))
