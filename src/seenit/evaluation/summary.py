"""The figures as rows of text, for a terminal."""

from collections.abc import Iterator, Sequence

from seenit.evaluation.scoring import Figures

Table = tuple[list[str], list[list[object]]]


def tables(figures: Sequence[Figures]) -> Iterator[Table]:
    """Every method's ranking metrics, then the verdicts of those with thresholds of their own.

    Last come the video and shot accuracy of each method on stills.
    """
    rows: list[list[object]] = []
    for one in figures:
        metrics = one.uap, one.map, one.segment_ap, max(row.f1 for row in one.thresholds)
        cells = ["-" if value is None else f"{value:.3f}" for value in metrics]
        rows.append([one.kind, one.method, one.queries, *cells])
    yield ["kind", "method", "queries", "uAP", "mAP", "segment AP", "best F1"], rows
    for one in (one for one in figures if one.calibrated):
        tiers = {"all": one.copies, **(one.by_tier if len(one.by_tier) > 1 else {})}
        yield (
            [f"{one.method}: {one.kind} copies", "found", "flagged", "ranked first", "placed"],
            [[name, row.found, row.flagged, row.first, row.placed] for name, row in tiers.items()],
        )
        yield (
            ["false matches", "flagged", "to review"],
            [[role, row.flagged, row.reviewed] for role, row in one.false_matches.items()],
        )
    for one in (one for one in figures if one.search):
        yield (
            [f"{one.method}: stills", "video accuracy", "shot accuracy"],
            [[name, row.video, row.shot] for name, row in one.search.items()],
        )
