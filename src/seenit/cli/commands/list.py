"""Show the references in a library."""

from argparse import ArgumentParser, Namespace

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, say, show_table
from seenit.reports.words import clock


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "search", nargs="?", default="", metavar="TEXT", help="text in a path, label or id"
    )
    parser.add_argument("--collection", metavar="NAME", help="only this collection")
    options.add_library(parser)


def run(args: Namespace) -> int:
    with options.library(args) as library:
        references = library.store.references(args.search, args.collection)
        if args.json:
            for reference in references:
                emit(reference)
        else:
            rows = [
                (
                    r.id,
                    r.kind,
                    clock(r.duration) if r.duration else "",
                    r.collection,
                    r.label or "",
                    r.reference,
                )
                for r in references
            ]
            if rows:
                show_table(["id", "kind", "length", "collection", "label", "reference"], rows)
            else:
                say("no reference fits" if len(library) else "the library is empty")
    return CLEAN
