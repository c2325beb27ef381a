"""Search for a query's pictures, and spend verification on the hits that deserve it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from seenit.fingerprint import Descriptors
from seenit.matching.align import Points
from seenit.matching.finding import Finding
from seenit.matching.footage import RefFootage
from seenit.matching.reading import Query
from seenit.matching.scores import SETTLED
from seenit.matching.verify import Candidate, Viewer
from seenit.settings import Policy
from seenit.store.store import Store
from seenit.types import Span
from seenit.workers import report

NEIGHBOURS = 32
ROWS_A_SEARCH = 2048
WEAKEST_HIT = 0.02
WEAKEST_SEED = 0.06
FAIR_SEED = 0.18
STRONG_SEED = 0.3
"""Unrelated pictures rarely reach this, so such hits are verified however many have failed."""
SEED_SPACING = 0.7
LONG_STRETCH = 3.0


@dataclass(frozen=True)
class Pair:
    key: int
    query_track: int
    ref_track: int
    points: Points

    @property
    def promise(self) -> float:
        """A hit that others back up at other moments is likelier than a lone one."""
        best = np.sort(self.points.best_by_time().strengths)[::-1]
        return float(best[0] + 0.25 * best[1:4].sum() / 3)


def search(store: Store, descriptors: Descriptors) -> list[Pair]:
    """The hits, grouped by reference and track, the most promising first."""
    parts = []
    for start in range(0, len(descriptors), ROWS_A_SEARCH):
        report(1)
        hits = store.search(descriptors.vectors[start : start + ROWS_A_SEARCH], NEIGHBOURS)
        rows = hits.rows + start
        strengths = hits.similarities - descriptors.bias[rows]
        columns = hits.keys, descriptors.tracks[rows], hits.tracks, rows, hits.times, strengths
        parts.append([column[strengths > WEAKEST_HIT] for column in columns])
    if not parts:
        return []
    *groups, rows, ref_times, strengths = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((rows, *groups))
    names = np.column_stack(groups)[order]
    points = Points(rows, descriptors.times[rows], ref_times, strengths)
    starts = np.flatnonzero(np.diff(names, axis=0, prepend=-1).any(1))
    pairs = [
        Pair(key, query_track, ref_track, points[group])
        for (key, query_track, ref_track), group in zip(
            names[starts].tolist(), np.split(order, starts[1:]), strict=False
        )
        if strengths[group].max() > WEAKEST_SEED
    ]
    return sorted(pairs, key=lambda pair: -pair.promise)


class Patience:
    """How many more fruitless verifications a query is worth. It keeps a clean upload cheap."""

    def __init__(self, duration: float) -> None:
        # A still has one chance, where a clip has a hit for each of its frames.
        self._weak = 4 + duration / 60 if duration else 6
        self._strong = 40 + duration / 5

    def allows(self, strength: float) -> bool:
        return self._weak >= 1 or (strength > STRONG_SEED and self._strong >= 1)

    def spend(self, strength: float) -> None:
        self._strong -= 1
        self._weak -= strength <= STRONG_SEED


def _tries(points: Points, duration: float) -> float:
    """How many failures one reference is allowed: more, the more moments point to it."""
    best = points.best_by_time().strengths
    if best.max() > STRONG_SEED or np.count_nonzero(best > FAIR_SEED * 0.7) >= 4:
        return 4 + duration / 30 if duration else 3
    return 2 if best.max() > FAIR_SEED else 1


def _findings(candidate: Candidate, patience: Patience) -> Iterator[Finding]:
    """Verify the strongest hit, set aside all that it explains, and go on with the rest."""
    points, footage = candidate.points, candidate.viewer.footage
    unexplained, failures = points.strengths > WEAKEST_SEED, 0
    unsettled: list[Span] = []
    while unexplained.any():
        seed = int(np.where(unexplained, points.strengths, -1).argmax())
        strength, time = float(points.strengths[seed]), float(points.query_times[seed])
        if not patience.allows(strength) or failures >= _tries(
            points[unexplained], footage.duration
        ):
            return
        yield (finding := candidate.verify(seed))
        span, proven = finding.segment.query_span, finding.score >= Policy.flag
        settled = finding.score >= SETTLED or (proven and footage.is_still)
        worth_keeping = proven or (finding.score >= Policy.review and span.length > LONG_STRETCH)
        # Tracing a long stretch over and over would take time with the square of its length.
        traced = worth_keeping or (span.length > LONG_STRETCH and not finding.lookalike)
        if settled or (traced and any(span.overlap(other) > 0 for other in unsettled)):
            start, end = min(span.start, time) - 0.3, max(span.end, time) + 0.3
            unexplained &= (points.query_times < start) | (points.query_times > end)
        elif footage.is_still:
            unexplained &= points.rows != points.rows[seed]
        else:
            unexplained &= np.abs(points.query_times - time) > SEED_SPACING
        if traced:
            unsettled.append(span)
        if not worth_keeping:
            failures += 1
            patience.spend(strength)


def find_pictures(store: Store, query: Query) -> list[Finding]:
    patience, viewer = Patience(query.fingerprint.duration), cache(partial(Viewer, query))
    findings: list[Finding] = []
    for pair in search(store, query.fingerprint.descriptors):
        points = pair.points
        if not patience.allows(points.strengths.max()):
            continue
        reference = store.by_key(pair.key)
        if reference is None or "picture" not in store.collection(reference.collection).evidence:
            continue
        for span in reference.ignored:
            points = points[(points.ref_times < span.start) | (points.ref_times > span.end)]
        footage = RefFootage(store, pair.key, reference, pair.ref_track)
        findings += _findings(
            Candidate(pair.key, viewer(pair.query_track), footage, points), patience
        )
    return findings
