"""Verify a library, and rebuild what is derived.

Reads the whole library, so it takes as long as a copy would. Exits with 2 if a problem remains.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import options
from seenit.cli.output import CLEAN, FAILED, emit, progress, say, show


def configure(parser: ArgumentParser) -> None:
    options.add_library(parser)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--no-repair", action="store_true", help="only report; change nothing")
    how.add_argument(
        "--rebuild", action="store_true", help="write the index and the catalogue's file afresh"
    )


def run(args: Namespace) -> int:
    from seenit.store.doctor import OTHER_ENCODER, doctor, has_shipped_encoder

    with options.library(args) as library, progress("Verifying") as on_progress:
        repair = not args.no_repair and (args.rebuild or library.store.database.writable)
        findings = doctor(
            library.store, repair=repair, rebuild=args.rebuild, on_progress=on_progress
        )
        remaining = sum(not finding.repaired for finding in findings)
        if not remaining and not has_shipped_encoder(library.store):
            say(OTHER_ENCODER)
    for finding in findings:
        if args.json:
            emit(finding)
        else:
            state = ("REPAIRED", "green") if finding.repaired else ("DAMAGED", "bold red")
            id = f" (id {finding.id})" if finding.id else ""
            show(state, f"  {finding.problem}{id}. Remedy: {finding.remedy}.")
    say(f"{library.path}: " + (f"problems remaining: {remaining}" if remaining else "healthy"))
    return FAILED if remaining else CLEAN
