"""Copy a library consistently, even while it is in use.

The copy is a library itself: to restore, point --library at it or move it into place.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, progress, show
from seenit.reports.words import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", type=Path, metavar="DIR", help="a new or empty folder")
    options.add_library(parser)


def run(args: Namespace) -> int:
    from seenit.store.backup import backup

    with options.library(args) as library, progress("Copying") as on_progress:
        count = backup(library.store, args.target, on_progress)
    if args.json:
        emit({"backup": str(args.target.absolute()), "references": count})
    else:
        show(f"Backed up {counted(count, 'reference')} to {args.target}")
    return CLEAN
