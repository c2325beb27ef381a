"""Move a library to another encoder, by default the shipped one.

Each reference is described again from its file, or from its previews if the file is gone or has
changed. Checks use the old encoder until all are done. If interrupted, run it again to carry on.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, progress, say
from seenit.settings import SHIPPED_ENCODER


def configure(parser: ArgumentParser) -> None:
    options.add_library(parser)
    options.add_encoder(parser)
    options.add_computing(parser)


def run(args: Namespace) -> int:
    from seenit.reindex import Moved, reindex

    sources: Counter[str] = Counter()

    def on_moved(moved: Moved) -> None:
        sources[moved.source] += 1
        if args.json:
            emit(moved)

    with options.library(args) as library, progress("Describing") as on_progress:
        changed = reindex(library, args.encoder or SHIPPED_ENCODER, on_moved, on_progress)
    if changed:
        say(
            f"The library has its new encoder. Described again: {sources['file']:,} from their "
            f"files, {sources['previews']:,} from their previews."
        )
    else:
        say("The library has this encoder already.")
    return CLEAN
