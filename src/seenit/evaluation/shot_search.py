"""Video and shot accuracy of a search by still, as the PlaceNet paper counts them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from seenit.analyses.shots import find
from seenit.boundaries.results import Shots
from seenit.edits.attacks import ATTACKS
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import Benchmark, Query
from seenit.evaluation.scoring import Scoring, Share


@dataclass(frozen=True)
class Accuracy:
    """Right answers. For a still from no reference, the right answer is none."""

    video: Share
    shot: Share


def shots_of(benchmark: Benchmark, bench: Bench) -> dict[str, Shots]:
    """Of each reference that a still was taken from, by the default method."""
    ids = {pair.reference for pair in benchmark.only(["still"]).truth}
    names = {one.path: one.id for one in benchmark.references if one.id in ids}
    found = bench.each("Finding shots", find, names, len(names), 1)
    return {names[path]: one for path, one in found if isinstance(one, Shots)}


def _judged(query: Query, scoring: Scoring, shots: Mapping[str, Shots]) -> tuple[bool, bool]:
    pairs = [pair for pair in scoring.answers[query.id].pairs if scoring.is_found(pair.key)]
    if query.role != "copy" or not pairs:
        return (right := query.role != "copy" and not pairs), right
    best = max(pairs, key=lambda pair: pair.score)
    video, truth = shots.get(best.reference), scoring.true.get(best.key, [])
    return bool(truth), any(
        video and video.at(true.ref_start) == video.at(best.ref_start) for true in truth
    )


def search_accuracy(scoring: Scoring, shots: Mapping[str, Shots]) -> dict[str, Accuracy]:
    """For "all" the stills, and for those under each of the attacks AT1 to AT10."""
    outcomes = defaultdict(list)
    for query in scoring.benchmark.only(["still"]).queries:
        for name in "all", *query.edits:
            outcomes[name].append(_judged(query, scoring, shots))
    return {
        name: Accuracy(*map(Share.among, zip(*outcomes[name], strict=True)))
        for name in ("all", *ATTACKS)
        if name in outcomes
    }
