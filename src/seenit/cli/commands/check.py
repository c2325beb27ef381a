"""Look for references in files, and say where each copy is.

Exits with 0 if all are allowed, 1 if any is flagged or sent to review, and 2 on an error.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from seenit.cli import options, verdicts
from seenit.cli.output import emit, progress, say, summarise
from seenit.errors import SeenitError

WIDEST_NAME = 48


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument(
        "--against",
        action="append",
        type=Path,
        metavar="PATH",
        help="look for this file or folder in place of a library; may be repeated",
    )
    options.add_library(parser)
    verdicts.configure(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> int:
    from seenit.batch import Batch
    from seenit.library import Library

    policy, results = options.policy(args), []
    if args.encoder and not args.against:
        raise SeenitError("--encoder goes with --against: a library always uses its own")
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        if args.against:
            if args.library:
                say("only the files of --against are looked for, and none of the library")
            with progress("Reading references") as advance:
                library = stack.enter_context(
                    Library.temporary(args.against, advance, **options.settings(args))
                )
        else:
            library = stack.enter_context(options.library(args))
        with progress("Checking") as advance:
            batch = Batch(args.paths, advance)
            width = min(WIDEST_NAME, max((len(str(file.path)) for file in batch.files), default=0))
            for result in map(verdicts.reranker(args, library), library.check_all(batch, policy)):
                counts[verdicts.outcome(result)] += 1
                emit(result) if args.json else verdicts.show_result(result, width)
                verdicts.warn(result)
                if args.report:
                    results.append(result)
        summarise(counts, batch.skipped)
        if args.report:
            from seenit.reports.evidence import write_report

            with progress("Writing the report") as advance:
                write_report(args.report, library, results, advance)
    return verdicts.exit_code(counts)
