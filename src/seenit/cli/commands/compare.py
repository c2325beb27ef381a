"""Look for one file in another, with no library.

Exits as `check` does.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import options, verdicts
from seenit.cli.output import emit, progress
from seenit.errors import SeenitError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", type=Path, metavar="A", help="the file to look in")
    parser.add_argument("reference", type=Path, metavar="B", help="the file to look for")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="draw the similarity matrix")
    verdicts.configure(parser)


def run(args: Namespace) -> int:
    from seenit.library import Library

    policy = options.policy(args)
    if args.query.is_dir() or args.reference.is_dir():
        raise SeenitError("compare takes two files: for folders, use `seenit check A --against B`")
    with (
        progress("Comparing") as advance,
        Library.temporary(
            args.reference, lambda done: advance(done / 2), **options.settings(args)
        ) as library,
    ):
        result = library.check(args.query, policy, lambda done: advance((1 + done) / 2))
        emit(result) if args.json else verdicts.show_result(result)
        verdicts.warn(result)
        if args.report:
            from seenit.reports.evidence import write_report

            write_report(args.report, library, [result])
        if args.plot and result.status != "unreadable":
            from seenit.reports.evidence import draw_matrix

            (reference,) = library
            matrix = library.similarity(args.query, reference.id)
            draw_matrix(library, result, reference, matrix).save(args.plot, "png")
    return verdicts.exit_code([verdicts.outcome(result)])
