"""Metrics of where in time a copy is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from seenit.arrays import Floats
from seenit.evaluation.benchmark import Pair
from seenit.evaluation.metrics import Curve
from seenit.types import Span

TOLERANCE = 1.0
"""Seconds by which an end or a moment may be off."""


def by_pair(pairs: Iterable[Pair]) -> dict[tuple[str, str], list[Pair]]:
    grouped: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        grouped[pair.key].append(pair)
    return grouped


def best_scores(pairs: Iterable[Pair]) -> dict[tuple[str, str], float]:
    """A query and a reference score as their best segment does."""
    return {key: max(pair.score for pair in each) for key, each in by_pair(pairs).items()}


def _covered(spans: Iterable[Span]) -> float:
    """Seconds in at least one span."""
    total, reached = 0.0, -np.inf
    for span in sorted(spans):
        total += max(0, span.end - max(span.start, reached))
        reached = max(reached, span.end)
    return total


def _lengths(pairs: Sequence[Pair]) -> Floats:
    """Seconds covered of the query, and of the reference."""
    segments = [pair.segment for pair in pairs]
    sides = (s.query_span for s in segments), (s.ref_span for s in segments)
    return np.array([_covered(spans) for spans in sides])


def _meet(first: Pair, second: Pair) -> bool:
    a, b = first.segment, second.segment
    return min(a.query_span.overlap(b.query_span), a.ref_span.overlap(b.ref_span)) > 0


def segment_curve(predictions: Sequence[Pair], truth: Sequence[Pair]) -> Curve:
    """VSC2022's matching track, whose `average_precision` is the segment AP.

    Precision and recall are shares of seconds, each the geometric mean over the query's and the
    reference's timeline. A true segment earns nothing until a prediction meets it on both.
    """
    true = by_pair(truth)
    all_true = sum(map(_lengths, true.values()), np.zeros(2))
    seen: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    # Right seconds above claimed seconds, a column for each timeline.
    totals = np.zeros((2, 2))
    shares: dict[tuple[str, str], Floats] = {}
    points = []
    for score, tied in groupby(sorted(predictions, key=lambda p: -p.score), lambda p: p.score):
        for key, added in by_pair(tied).items():
            seen[key] += added
            met = [one for one in true.get(key, ()) if any(_meet(one, p) for p in seen[key])]
            claimed = _lengths(seen[key])
            share = np.array([claimed + _lengths(met) - _lengths(seen[key] + met), claimed])
            totals += share - shares.get(key, 0)
            shares[key] = share
        right = totals[0].clip(0).prod()
        precision, recall = (
            (right / whole.prod()) ** 0.5 if whole.all() else 0.0 for whole in (totals[1], all_true)
        )
        points.append((score, precision, recall))
    return Curve(*np.array(points).reshape(-1, 3).T)


def is_placed(truth: Sequence[Pair], predictions: Sequence[Pair]) -> bool:
    """Whether every true segment of one pair has a prediction with all four ends close to its."""

    def ends(pair: Pair) -> Floats:
        return np.array([pair.query_start, pair.query_end, pair.ref_start, pair.ref_end])

    # Only a method's best segments count, or it could offer every guess.
    best = predictions[: len(truth)]
    return all(any(abs(ends(t) - ends(p)).max() <= TOLERANCE for p in best) for t in truth)
