"""What `check` and `compare` share: their options, their lines and their exit code."""

from argparse import ArgumentParser
from collections.abc import Collection
from pathlib import Path

from seenit.cli import options
from seenit.cli.output import CLEAN, FAILED, FOUND, complain, show
from seenit.reports.words import where
from seenit.types import Result

STYLES = {"flag": "bold red", "review": "bold yellow", "allow": "green", "unreadable": "magenta"}
SEGMENTS_SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="write the evidence as a page"
    )
    options.add_policy(parser)
    options.add_encoder(parser)
    options.add_computing(parser)


def outcome(result: Result) -> str:
    return "unreadable" if result.status == "unreadable" else result.verdict


def show_result(result: Result, width: int = 0) -> None:
    name = f"{result.query:<{width}}  "
    if not result.matches or result.matches[0].verdict != result.verdict:
        show(name, (outcome(result).upper(), STYLES[outcome(result)]))
    for match in result.matches:
        first, *others = match.segments
        verdict = f"{match.verdict.upper()} {match.score:.2f}", STYLES[match.verdict]
        label = f" ({match.label})" if match.label else ""
        show(name, verdict, f"  {Path(match.reference).name}{label}   {where(first)}")
        for segment in others[:SEGMENTS_SHOWN]:
            show(" " * len(name), f"and {where(segment)}")
        show(" " * len(name), ("; ".join(match.reasons), "dim"))


def warn(result: Result) -> None:
    if result.error:
        complain(f"{result.query}: {result.error}")


def exit_code(outcomes: Collection[str]) -> int:
    return FAILED if "unreadable" in outcomes else CLEAN if set(outcomes) <= {"allow"} else FOUND
