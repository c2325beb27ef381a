"""Show collections, or give one its own thresholds and kind of evidence."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, say, show_table
from seenit.settings import DEFAULT_COLLECTION

EVIDENCE = {"picture": ("picture",), "sound": ("sound",), "both": ("picture", "sound")}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="the collection to show (default: all) or change"
    )
    parser.add_argument("--flag", type=float, metavar="S", help="its least score to flag")
    parser.add_argument("--review", type=float, metavar="S", help="its least score to review")
    parser.add_argument("--evidence", choices=EVIDENCE, help="what its references are matched by")
    options.add_library(parser)


def run(args: Namespace) -> int:
    given = {"flag": args.flag, "review": args.review, "evidence": EVIDENCE.get(args.evidence)}
    changes = {name: value for name, value in given.items() if value is not None}
    with options.library(args) as library:
        if changes:
            name = args.name or DEFAULT_COLLECTION
            library.set_collection(replace(library.store.collection(name), **changes))
        collections = [each for each in library.collections() if args.name in (None, each.name)]
    if not collections:
        say(f"there is no collection {args.name or 'yet'}")
    elif args.json:
        for collection in collections:
            emit(collection)
    else:
        rows = (
            (c.name, c.flag or "", c.review or "", " and ".join(c.evidence)) for c in collections
        )
        show_table(["collection", "flag", "review", "evidence"], rows)
    return CLEAN
