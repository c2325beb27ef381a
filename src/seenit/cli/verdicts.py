"""What `check` and `compare` share: their options, their lines and their exit code."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from seenit.cli import options
from seenit.cli.output import CLEAN, FAILED, FOUND, complain, show
from seenit.reports.words import where
from seenit.types import Result

if TYPE_CHECKING:
    from seenit.library import Library

STYLES = {"flag": "bold red", "review": "bold yellow", "allow": "green", "unreadable": "magenta"}
SEGMENTS_SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    options.add_report(parser, "the evidence")
    parser.add_argument(
        "--rerank", type=Path, metavar="MODEL", help="also rank related videos with a region model"
    )
    options.add_policy(parser)
    options.add_encoder(parser)
    options.add_computing(parser)


def reranker(args: Namespace, library: "Library") -> Callable[[Result], Result]:
    if not args.rerank:
        return lambda result: result
    from seenit.rerank import check_model, rerank

    check_model(library, args.rerank)
    return lambda result: rerank(library, result, args.rerank)


def outcome(result: Result) -> str:
    return "unreadable" if result.status == "unreadable" else result.verdict


def show_result(result: Result, width: int = 0) -> None:
    name = f"{result.query:<{width}}  "
    if not result.matches or result.matches[0].verdict != result.verdict:
        show(name, (outcome(result).upper(), STYLES[outcome(result)]))
    for match in result.matches:
        first, *others = [where(segment) for segment in match.segments] or [""]
        verdict = f"{match.verdict.upper()} {match.score:.2f}", STYLES[match.verdict]
        label = f" ({match.label})" if match.label else ""
        show(name, verdict, f"  {Path(match.reference).name}{label}   {first}")
        for segment in others[:SEGMENTS_SHOWN]:
            show(" " * len(name), f"and {segment}")
        if hidden := others[SEGMENTS_SHOWN:]:
            show(" " * len(name), f"and {len(hidden)} more")
        show(" " * len(name), ("; ".join(match.reasons), "dim"))


def warn(result: Result) -> None:
    if result.error:
        complain(f"{result.query}: {result.error}")


def exit_code(outcomes: Collection[str]) -> int:
    return FAILED if "unreadable" in outcomes else CLEAN if set(outcomes) <= {"allow"} else FOUND
