"""A method's worst mistakes, with a picture of each side."""

from dataclasses import dataclass
from pathlib import Path

from seenit.errors import UnreadableError
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import Pair, Query
from seenit.evaluation.scoring import UNSCORED, Scoring
from seenit.jobs import snapshots

OF_EACH_SORT = 6
SIDE = 320


@dataclass(frozen=True)
class Failure:
    sort: str
    query: Query
    reference: Path
    shown: Pair
    """The truth of a copy, or the false match."""
    answered: Pair | None
    reasons: str

    @property
    def moments(self) -> list[tuple[Path, float]]:
        query, ref = self.shown.segment.query_span, self.shown.segment.ref_span
        paths = self.query.path, self.reference
        return [(p, (s.start + s.end) / 2) for p, s in zip(paths, (query, ref), strict=True)]


def worst_failures(scoring: Scoring) -> list[Failure]:
    """The highest false matches, the lowest misses, and copies found in the wrong place."""
    paths = {one.id: one.path for one in scoring.benchmark.references}
    raised = [pair for pair in scoring.worst.values() if pair.score >= scoring.review]
    missed = sorted((key for key in scoring.true if not scoring.is_found(key)), key=scoring.score)
    misplaced = [
        key
        for key in scoring.true
        if scoring.is_found(key) and scoring.has_times(key) and not scoring.is_placed(key)
    ]
    sorts = {
        "False match": raised,
        "Missed": [scoring.true[key][0] for key in missed],
        "Misplaced": [scoring.true[key][0] for key in misplaced],
    }
    failures = []
    for sort, pairs in sorts.items():
        for pair in pairs[:OF_EACH_SORT]:
            answer = scoring.answers[pair.query]
            answered = (
                scoring.predicted[pair.key][0] if scoring.score(pair.key) > UNSCORED else None
            )
            reasons = answer.error or dict(answer.reasons).get(pair.reference, "")
            query, reference = scoring.queries[pair.query], paths[pair.reference]
            failures.append(Failure(sort, query, reference, pair, answered, reasons))
    return failures


def _snapshot(moment: tuple[Path, float]) -> bytes | None:
    return snapshots(moment[0], [moment[1]], SIDE).get(moment[1])


def pictures(failures: list[Failure], bench: Bench) -> dict[tuple[Path, float], bytes | None]:
    moments = [moment for failure in failures for moment in failure.moments]
    return {
        moment: None if isinstance(jpeg, UnreadableError) else jpeg
        for moment, jpeg in bench.each("Picturing failures", _snapshot, moments, len(moments))
    }
