"""Mark stretches of a reference that are not to be matched, such as its intro.

The stretches given replace those marked before; give none to clear them.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, show
from seenit.reports.words import stretch
from seenit.types import Span


def _seconds(text: str) -> float:
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))


def _span(text: str) -> Span:
    try:
        start, end = text.replace("\N{EN DASH}", "-").split("-")
        return Span(_seconds(start), _seconds(end))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a stretch such as 0-12.5 or 1:05-1:30") from None


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as `seenit list` shows it")
    parser.add_argument(
        "spans", nargs="*", type=_span, metavar="START-END", help="such as 0:00-0:12"
    )
    options.add_library(parser)


def run(args: Namespace) -> int:
    with options.library(args) as library:
        reference = library.ignore(args.id, args.spans)
    if args.json:
        emit(reference)
    else:
        spans = ", ".join(stretch(span.start, span.end) for span in reference.ignored)
        show(f"{reference.id}  {reference.reference}  ignoring {spans or 'nothing'}")
    return CLEAN
