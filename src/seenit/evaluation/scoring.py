"""From one method's answers to the figures for one kind of query."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from seenit.evaluation.benchmark import Benchmark, Pair, Query
from seenit.evaluation.metrics import Curve, confusion, mean_ap, pair_curve
from seenit.evaluation.running import Answer, judged
from seenit.evaluation.segments import best_scores, by_pair, is_placed, segment_curve
from seenit.settings import Policy

if TYPE_CHECKING:
    from seenit.evaluation.shot_search import Accuracy

UNSCORED = -math.inf
STEPS = 20
CURVE_POINTS = 200
Z = 1.96


@dataclass(frozen=True)
class Share:
    count: int
    of: int
    low: float
    high: float
    """The 95% Wilson interval. Queries cut from one file aren't independent, so it is narrow."""

    @classmethod
    def among(cls, outcomes: Iterable[bool]) -> "Share":
        listed = list(outcomes)
        count, of = sum(listed), len(listed)
        reach = Z * math.sqrt(count * (of - count) / max(1, of) + Z * Z / 4)
        low, high = ((count + Z * Z / 2 + side * reach) / (of + Z * Z) for side in (-1, 1))
        return cls(count, of, round(abs(low), 4), round(high, 4))

    def __str__(self) -> str:
        return f"{self.count / self.of:.1%} ({self.count}/{self.of})" if self.of else "-"


@dataclass(frozen=True)
class Copies:
    """What became of some true pairs."""

    map: float
    found: Share
    flagged: Share
    first: Share
    """Found, with no wrong reference scoring as high."""
    placed: Share
    """Found, and within a second at all four ends or, for a still, first and at its moment."""


@dataclass(frozen=True)
class Alarms:
    """Queries with a false match."""

    flagged: Share
    reviewed: Share


@dataclass(frozen=True)
class Threshold:
    threshold: float
    precision: float
    recall: float
    f1: float
    accuracy: float
    false_matches: int


@dataclass(frozen=True)
class Figures:
    method: str
    kind: str
    queries: int
    unreadable: int
    uap: float
    map: float
    recall_at_p90: float
    segment_ap: float | None
    review: float
    flag: float
    calibrated: bool
    """If not, `review` has the best F1 on these very queries and `flag` no false match."""
    copies: Copies
    by_tier: dict[str, Copies]
    by_edit: dict[str, Copies]
    false_matches: dict[str, Alarms]
    thresholds: list[Threshold]
    curve: list[tuple[float, float]]
    """Recall and precision."""
    search: dict[str, "Accuracy"] = field(default_factory=dict)
    """Of stills only: for all of them, and under each of the attacks AT1 to AT10."""


class Scoring:
    """The answers to queries of one kind, beside their truth."""

    def __init__(
        self, benchmark: Benchmark, answers: Mapping[str, Answer], policy: Policy | None
    ) -> None:
        self.benchmark, self.answers = benchmark, answers
        self.queries = {query.id: query for query in benchmark.queries}
        self._pairs = judged(benchmark, [answers[id] for id in self.queries])
        self.true, self.predicted = by_pair(benchmark.truth), by_pair(self._pairs)
        self._scores = best_scores(self._pairs)
        self.worst: dict[str, Pair] = {}
        """Each query's best false match."""
        for pair in sorted(self._pairs, key=lambda pair: -pair.score):
            if pair.key not in self.true:
                self.worst.setdefault(pair.query, pair)
        self._true_scores = np.array([self.score(key) for key in self.true])
        self._false_scores = np.array([self._false_score(id) for id in self.queries])
        self._is_negative = np.array([query.role != "copy" for query in benchmark.queries])
        self._calibrated = policy is not None
        self.review, self.flag = (policy.review, policy.flag) if policy else self._best_thresholds()

    def score(self, key: tuple[str, str]) -> float:
        return self._scores.get(key, UNSCORED)

    def _false_score(self, query: str) -> float:
        return self.worst[query].score if query in self.worst else UNSCORED

    def at(self, threshold: float) -> Threshold:
        # A copy that draws a wrong reference is a false match; one that doesn't is no negative.
        negatives = self._false_scores[self._is_negative | (self._false_scores >= threshold)]
        counts = confusion(self._true_scores, negatives, threshold)
        shares = counts.precision, counts.recall, counts.f1, counts.accuracy
        return Threshold(threshold, *shares, counts.false_positives)

    def _best_thresholds(self) -> tuple[float, float]:
        scores = np.unique(self._true_scores[self._true_scores > UNSCORED]).tolist() or [1.0]
        review = max(scores, key=lambda threshold: self.at(threshold).f1)
        return review, max(review, math.nextafter(self._false_scores.max(), math.inf))

    def is_found(self, key: tuple[str, str]) -> bool:
        return self.score(key) >= self.review

    def _is_first(self, key: tuple[str, str]) -> bool:
        return self.is_found(key) and self.score(key) > self._false_score(key[0])

    def is_placed(self, key: tuple[str, str]) -> bool:
        is_right = self._is_first if self.queries[key[0]].kind == "still" else self.is_found
        return is_right(key) and is_placed(self.true[key], self.predicted[key])

    def has_times(self, key: tuple[str, str]) -> bool:
        return any(pair.query_end or pair.ref_end for pair in self.true[key])

    def copies(self, queries: Iterable[Query]) -> Copies:
        ids = {query.id for query in queries}
        keys = [key for key in self.true if key[0] in ids]
        return Copies(
            mean_ap(self._scores, keys, self.benchmark.ties),
            Share.among(map(self.is_found, keys)),
            Share.among(self.score(key) >= self.flag for key in keys),
            Share.among(map(self._is_first, keys)),
            Share.among(map(self.is_placed, filter(self.has_times, keys))),
        )

    def _alarms(self, queries: Sequence[Query]) -> Alarms:
        scores = [self._false_score(query.id) for query in queries]
        # A file that can't be read goes to review.
        unread = [bool(self.answers[query.id].error) for query in queries]
        return Alarms(
            Share.among(score >= self.flag for score in scores),
            Share.among(
                score < self.flag and (failed or score >= self.review)
                for score, failed in zip(scores, unread, strict=True)
            ),
        )

    def figures(self, method: str) -> Figures:
        tiers, edits, roles = (defaultdict[str, list[Query]](list) for _ in range(3))
        for query in self.benchmark.queries:
            if query.role == "copy":
                tiers[query.tier].append(query)
                for name in set(query.edits):
                    edits[name].append(query)
            roles["copy (wrong reference)" if query.role == "copy" else query.role].append(query)
            if query.likeness:
                roles[f"{query.role} ({query.likeness})"].append(query)
        curve = pair_curve(self._scores, self.true, self.benchmark.ties)
        truth = self.benchmark.truth
        is_aligned = all(
            any(p.ref_end != p.ref_start for p in side) for side in (truth, self._pairs)
        )
        return Figures(
            method=method,
            kind=self.benchmark.queries[0].kind,
            queries=len(self.queries),
            unreadable=sum(bool(self.answers[id].error) for id in self.queries),
            uap=curve.average_precision,
            map=mean_ap(self._scores, self.true, self.benchmark.ties),
            recall_at_p90=curve.recall_at(0.9),
            segment_ap=segment_curve(self._pairs, truth).average_precision if is_aligned else None,
            review=self.review,
            flag=self.flag,
            calibrated=self._calibrated,
            copies=self.copies(self.benchmark.queries),
            by_tier={name: self.copies(tiers[name]) for name in sorted(tiers) if name},
            by_edit={name: self.copies(edits[name]) for name in sorted(edits)},
            false_matches={name: self._alarms(roles[name]) for name in sorted(roles)},
            thresholds=[self.at(threshold) for threshold in self._steps()],
            curve=_thinned(curve),
        )

    def _steps(self) -> list[float]:
        scores = self._true_scores[self._true_scores > UNSCORED]
        low, high = (0, 1) if self._calibrated or not len(scores) else (min(scores), max(scores))
        steps = np.linspace(low, high, STEPS + 1)[1:-1].round(3).tolist()
        return sorted({*steps, self.review, self.flag})


def _thinned(curve: Curve) -> list[tuple[float, float]]:
    """The corners at which recall rises, whose steps enclose the average precision."""
    rises = np.flatnonzero(np.diff(curve.recalls, prepend=0))
    kept = rises[::-1][:: max(1, len(rises) // CURVE_POINTS)][::-1]
    return [(round(float(curve.recalls[n]), 4), round(float(curve.precisions[n]), 4)) for n in kept]
