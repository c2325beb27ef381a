"""Split a long recording into programmes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import options, targets
from seenit.cli.output import CLEAN, complain_of, emit, progress, show_table
from seenit.reports.words import clock


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO", help="one recording")
    parser.add_argument(
        "--shortest",
        type=float,
        metavar="SECONDS",
        help="the shortest programme (default: a fortieth of the recording, from 20 to 300)",
    )
    parser.add_argument(
        "--chapters",
        type=targets.document,
        metavar="FILE",
        help="write chapters as FFmpeg metadata",
    )
    options.add_report(parser, "the self-similarity matrix and each programme's pictures")
    options.add_encoder(parser)
    options.add_computing(parser)


def run(args: Namespace) -> int:
    from seenit.analyses.programmes import find_programmes, require_one
    from seenit.analyses.recordings import Recordings
    from seenit.reports.cutlists import write_chapters

    require_one(args.video, args.shortest)
    with Recordings(**options.settings(args)) as recordings:
        with progress("Reading") as advance:
            recordings.read(args.video, advance)
            programmes = find_programmes(recordings, args.shortest)
        if args.json:
            for programme in programmes:
                emit(programme)
        else:
            times = ((each.start, each.end, each.end - each.start) for each in programmes)
            rows = ((number, *map(clock, row)) for number, row in enumerate(times, 1))
            show_table(["programme", "start", "end", "length"], rows)
        complain_of(recordings.problems)
        if args.chapters:
            write_chapters(args.chapters, programmes)
        if args.report:
            from seenit.reports.recordings import write_programmes

            write_programmes(args.report, recordings, programmes)
    return CLEAN
