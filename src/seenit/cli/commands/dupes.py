"""Group the copies among videos, images and sound, the best first.

No file is ever changed or deleted. The scan is kept under the library's folder, apart from its
references, so the next one reads only what has changed.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import options
from seenit.cli.output import CLEAN, FAILED, complain_of, emit, progress, say, show, summarise
from seenit.reports.structure_words import facts, size, source_of
from seenit.reports.words import counted
from seenit.settings import Policy
from seenit.structure.results import Duplicates


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    options.add_report(parser, "the groups' pictures")
    parser.add_argument(
        "--min-score",
        type=float,
        default=Policy.flag,
        metavar="S",
        help=f"the least score of a copy, from {Policy.review} (default: {Policy.flag})",
    )
    options.add_library(parser)
    options.add_computing(parser)


def _show(group: Duplicates) -> None:
    for number, copy in enumerate(group.copies):
        role = ("copy     ", "yellow") if number else ("keep     ", "bold green")
        details = "; ".join(filter(None, [facts(copy), copy.note]))
        show(role, copy.file, (f"  {details}", "dim"))
    for role, files in (("excerpt  ", "cyan"), group.excerpts), (("possible ", ""), group.possible):
        for each in files:
            show(role, each.file, (f"  {source_of(each)}", "dim"))
    show()


def run(args: Namespace) -> int:
    from seenit.analyses.dupes import Scan

    with Scan(args.library, **options.settings(args)) as scan:
        with progress("Scanning") as advance:
            groups = scan.dupes(args.paths, args.min_score, advance)
        for group in groups:
            emit(group) if args.json else _show(group)
        complain_of(scan.problems)
        unreadable = sum(problem.unreadable for problem in scan.problems)
        counts = {"read": scan.read, "unchanged": scan.compared - scan.read}
        summarise(counts | {"unreadable": unreadable}, scan.skipped)
        found = counted(sum(len(group.files) > 1 for group in groups), "group")
        if spare := sum(group.reclaimable for group in groups):
            say(f"{found} of copies; keeping only the first of each would free {size(spare)}")
        elif scan.compared:
            say("no copies")
        if args.report:
            from seenit.reports.duplicates import write_duplicates

            write_duplicates(args.report, scan, groups)
    return FAILED if unreadable else CLEAN
