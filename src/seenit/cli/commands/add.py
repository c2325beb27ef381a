"""Register videos, images and sound as references."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from seenit.cli import options, parsing
from seenit.cli.output import CLEAN, FAILED, complain, emit, progress, say, show, summarise
from seenit.errors import SeenitError
from seenit.settings import DEFAULT_COLLECTION

STYLES = {"added": "green", "exists": "dim", "partial": "yellow", "unreadable": "red"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument(
        "--collection",
        default=DEFAULT_COLLECTION,
        metavar="NAME",
        help=f"the group to put them in (default: {DEFAULT_COLLECTION})",
    )
    parser.add_argument(
        "--label", metavar="TEXT", help="a note shown with each match, such as the owner"
    )
    parser.add_argument(
        "--csv",
        type=Path,
        metavar="FILE",
        help="a table with the column path, and optionally label and collection",
    )
    parser.add_argument(
        "--no-previews",
        dest="previews",
        action="store_false",
        help="keep no viewable picture; matches by picture then go to review, never to flag",
    )
    options.add_library(parser)
    options.add_encoder(parser)
    options.add_computing(parser)
    options.add_scheduler(parser)


def _listed(args: Namespace) -> dict[Path, tuple[str, str | None]]:
    """The table's paths, which are relative to it, each with its collection and label."""
    from seenit.tables import read_table

    return {
        args.csv.parent / parsing.path(row["path"]): (
            row.get("collection") or args.collection,
            row.get("label") or args.label,
        )
        for row in read_table(args.csv, "path")
    }


def run(args: Namespace) -> int:
    from seenit.batch import Batch

    if not args.paths and not args.csv:
        raise SeenitError("name the files or folders to add, or a table of them with --csv")
    listed = _listed(args) if args.csv else {}
    counts: Counter[str] = Counter()
    with options.library(args) as library, progress("Adding") as advance:
        batch = Batch([*args.paths, *listed], advance)
        # A folder's row holds for its files, unless a row names them more closely.
        details = {
            file.path: listed[row]
            for file in (batch.files if listed else ())
            for row in (*reversed(file.path.parents), file.path)
            if row in listed
        }
        for added in library.add_all(
            batch,
            collection=args.collection,
            label=args.label,
            previews=args.previews,
            details=details,
        ):
            counts[added.status] += 1
            if args.json:
                emit(added)
            elif added.id:
                note = f"  ({added.note})" if added.note else ""
                show(
                    (f"{added.status:<8}", STYLES[added.status]),
                    f"{added.id}  {added.reference}{note}",
                )
            if added.error:
                complain(f"{added.reference}: {added.error}")
    summarise(counts, batch.skipped)
    if counts["exists"] and (args.label or args.collection != DEFAULT_COLLECTION or listed):
        say("a reference keeps its first label and collection: to change them, remove it first")
    return FAILED if counts["unreadable"] else CLEAN
