"""Run methods on a benchmark and write what came of it."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from seenit import __version__
from seenit.boundaries.results import Shot, Shots
from seenit.errors import SeenitError
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import SOUGHT, Benchmark
from seenit.evaluation.caching import digest, stamp
from seenit.evaluation.datasets import write_predictions
from seenit.evaluation.failures import Failure, pictures, worst_failures
from seenit.evaluation.running import Method, judged, run
from seenit.evaluation.scoring import Figures, Scoring
from seenit.evaluation.shot_search import search_accuracy, shots_of
from seenit.reports.pages import write_page
from seenit.settings import Policy
from seenit.store.files import writing

PAGE, FIGURES = "report.html", "report.json"


def evaluate(
    benchmark: Benchmark, methods: Sequence[Method], bench: Bench, policy: Policy | None = None
) -> list[Figures]:
    """Figures for each kind of query and each method. The page pictures the first's failures."""
    if not benchmark.queries:
        raise SeenitError("the benchmark has no queries of these kinds")
    if len({method.label for method in methods}) < len(methods):
        raise SeenitError("two methods have the same name: drop one, or rename its file")
    answers = {}
    for method in methods:
        answers[method] = run(method, benchmark, bench)
        pairs = judged(benchmark, list(answers[method].values()))
        write_predictions(bench.folder / "predictions", method.label, pairs)
    figures: list[Figures] = []
    failures: dict[str, list[Failure]] = {}
    shots = _shots(benchmark, bench)
    for kind in SOUGHT:
        part = benchmark.only([kind])
        for method in (one for one in methods if part.queries and kind in one.module.KINDS):
            thresholds = (policy or Policy()) if method.calibrated else None
            scoring = Scoring(part, answers[method], thresholds)
            search = search_accuracy(scoring, shots)
            figures.append(replace(scoring.figures(method.label), search=search))
            if kind not in failures:
                failures[kind] = worst_failures(scoring)
    references = Counter(one.kind for one in benchmark.references)
    summary = {"seenit": __version__, "references": references, "figures": figures}
    (bench.folder / FIGURES).write_text(json.dumps(summary, default=asdict, indent=1))
    _write_page(bench, references, figures, failures)
    return figures


def _shots(benchmark: Benchmark, bench: Bench) -> dict[str, Shots]:
    """`shots_of` reads whole videos, so it is kept between runs as the answers are."""
    sources = {pair.reference for pair in benchmark.only(["still"]).truth}
    if not sources:
        return {}
    stamps = [(one.id, stamp(one.path)) for one in benchmark.references if one.id in sources]
    kept = bench.cache / f"shots-{digest(stamps)}.json"
    if not kept.exists():
        with writing(kept) as file:
            file.write(json.dumps(shots_of(benchmark, bench), default=asdict).encode())
    return {
        id: Shots(**video | {"shots": tuple(Shot(**shot) for shot in video["shots"])})
        for id, video in json.loads(kept.read_bytes()).items()
    }


def _steps(curve: Sequence[tuple[float, float]]) -> str:
    """An SVG path in a square of 100, level up to each corner as average precision sums it."""
    moves = "".join(
        f"V{100 - 100 * precision:.1f}H{100 * recall:.1f}" for recall, precision in curve
    )
    return f"M0 {100 - 100 * curve[0][1]:.1f}{moves}V100" if curve else ""


def _write_page(
    bench: Bench,
    references: Counter[str],
    figures: list[Figures],
    failures: dict[str, list[Failure]],
) -> None:
    write_page(
        bench.folder / PAGE,
        "evaluation.html",
        steps=_steps,
        references=references,
        kinds={kind: [one for one in figures if one.kind == kind] for kind in failures},
        failures=failures,
        pictures=pictures([failure for each in failures.values() for failure in each], bench),
    )
