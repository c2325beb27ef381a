"""Forget references, and delete all that the library kept of them. Your own files stay."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as `seenit list` shows them")
    options.add_library(parser)


def run(args: Namespace) -> int:
    with options.library(args) as library:
        for reference in library.remove(*args.ids):
            if args.json:
                emit(asdict(reference) | {"status": "removed"})
            else:
                show(f"removed {reference.id}  {reference.reference}")
    return CLEAN
