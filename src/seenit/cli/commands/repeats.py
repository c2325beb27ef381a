"""Find what airs more than once in recordings: commercials, intros and reruns."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from seenit.cli import options, targets
from seenit.cli.output import CLEAN, FAILED, complain_of, emit, progress, say, show
from seenit.errors import SeenitError
from seenit.reports.words import counted, stretch
from seenit.structure.repeats import SHORTEST
from seenit.structure.results import Repeat

LONGEST_SPOT = 180.0


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="VIDEO", help="files or folders")
    parser.add_argument(
        "--shortest",
        type=float,
        default=SHORTEST,
        metavar="SECONDS",
        help=f"the shortest stretch to report (default: {SHORTEST:g}, and 2 at least)",
    )
    parser.add_argument(
        "--csv", type=targets.document, metavar="FILE.csv", help="write a row for each airing"
    )
    parser.add_argument(
        "--edl",
        type=targets.document_or_folder,
        metavar="PATH",
        help="write a Kodi EDL to this FILE.edl, or one for each recording into this folder",
    )
    parser.add_argument(
        "--longest-spot",
        type=float,
        default=LONGEST_SPOT,
        metavar="SECONDS",
        help=f"longer repeats are reruns, which the EDL leaves in (default: {LONGEST_SPOT:g})",
    )
    options.add_report(parser, "the self-similarity matrix and each repeat's pictures")
    options.add_encoder(parser)
    options.add_computing(parser)


def _edl_paths(target: Path, videos: Sequence[str]) -> dict[str, Path]:
    if not targets.is_folder(target):
        if len(videos) > 1:
            raise SeenitError("an EDL describes one recording: give --edl a folder")
        return dict.fromkeys(videos, target)
    paths = {video: target / f"{Path(video).stem}.edl" for video in videos}
    if len(set(paths.values())) < len(paths):
        raise SeenitError("two recordings have the same name, so their EDLs would too")
    return paths


def _show(number: int, repeat: Repeat) -> None:
    show((f"{number}. {repeat.duration:.1f} s, aired {len(repeat.occurrences)} times", "bold"))
    for each in repeat.occurrences:
        show(f"   {stretch(each.start, each.end):<17} {each.video}")


def run(args: Namespace) -> int:
    from seenit.analyses.progress import stage
    from seenit.analyses.recordings import Recordings
    from seenit.analyses.repeats import READING, find_repeats, require_shortest
    from seenit.reports.cutlists import write_csv, write_edl

    require_shortest(args.shortest)
    if args.edl:
        # The files that are named show most mistakes before hours of reading.
        _edl_paths(args.edl, list({str(path.resolve()) for path in args.paths if path.is_file()}))
    with Recordings(**options.settings(args)) as recordings:
        with progress("Looking for repeats") as advance:
            recordings.read(args.paths, stage(advance, 0, READING))
            repeats = find_repeats(recordings, args.shortest, stage(advance, READING, 1))
        for number, repeat in enumerate(repeats, 1):
            emit(repeat) if args.json else _show(number, repeat)
        complain_of(recordings.problems)
        videos = [each.video for each in recordings.all]
        say(f"{counted(len(repeats), 'repeat')} in {counted(len(videos), 'recording')}")
        if args.csv:
            write_csv(args.csv, repeats)
        if args.report:
            from seenit.reports.recordings import write_repeats

            write_repeats(args.report, recordings, repeats)
        for video, path in _edl_paths(args.edl, videos).items() if args.edl else ():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_edl(path, video, repeats, args.longest_spot)
    return FAILED if any(problem.unreadable for problem in recordings.problems) else CLEAN
