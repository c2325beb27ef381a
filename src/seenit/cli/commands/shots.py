"""Split videos into shots at their cuts, dissolves, fades and wipes.

Each export takes a file, or a folder to hold a file for each video.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import Executor
from pathlib import Path

from seenit.boundaries.results import METHODS, Shots
from seenit.cli import options, targets
from seenit.cli.output import (
    CLEAN,
    FAILED,
    complain,
    emit,
    progress,
    say,
    show,
    show_table,
    summarise,
)
from seenit.errors import SeenitError

EXPORTS = {
    "csv": "PySceneDetect's list-scenes CSV",
    "edl": "a CMX 3600 edit decision list",
    "otio": "an OpenTimelineIO timeline",
    "sheet": "a contact sheet (.jpg or .png)",
}
SHEET_SUFFIXES = ".jpg", ".jpeg", ".png"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="VIDEO", help="files or folders")
    add("--method", choices=METHODS, default="network", help="how to find them (default: network)")
    add(
        "--model",
        type=Path,
        metavar="FILE.onnx",
        help="your own shot network or, for placenet, a place classifier",
    )
    for name, what in EXPORTS.items():
        kind = targets.file_or_folder if name == "sheet" else targets.document_or_folder
        add(f"--{name}", type=kind, metavar="PATH", help=f"write {what}")
    options.add_jobs(parser)


class _Exports:
    def __init__(self, args: Namespace, workers: Executor, inputs: list[Path]) -> None:
        self._workers = workers
        self._targets: dict[str, Path] = {
            name: getattr(args, name) for name in EXPORTS if getattr(args, name)
        }
        self._folders = set(filter(targets.is_folder, self._targets.values()))
        self._stems: set[str] = set()
        for name, path in self._targets.items():
            if path in self._folders:
                continue
            if len(inputs) > 1:
                raise SeenitError(f"with several files, --{name} takes a folder")
            if name == "sheet" and path.suffix.lower() not in SHEET_SUFFIXES:
                raise SeenitError("--sheet takes a folder, or a name that ends in .jpg or .png")
            targets.spare(inputs, path)

    def _stem(self, video: str) -> str:
        """Videos of one name, from two folders or in two formats, each get their own files."""
        stem, number = f"{Path(video).stem}-shots", 1
        while stem.casefold() in self._stems:
            stem = f"{Path(video).stem}-shots-{(number := number + 1)}"
        self._stems.add(stem.casefold())
        return stem

    def write(self, result: Shots) -> None:
        from seenit.reports.shots import FORMATS

        stem = self._stem(result.video)
        for name, path in self._targets.items():
            if path in self._folders:
                path = path / f"{stem}.{'jpg' if name == 'sheet' else name}"
            path.parent.mkdir(parents=True, exist_ok=True)
            if name == "sheet":
                self._write_sheet(result, path)
            else:
                path.write_bytes(FORMATS[name](result).encode(errors="replace"))

    def _write_sheet(self, result: Shots, path: Path) -> None:
        from seenit.jobs import snapshots
        from seenit.reports.shots_sheet import CELL, contact_sheet, moments

        jpegs = self._workers.submit(snapshots, Path(result.video), moments(result), CELL).result()
        contact_sheet(result, jpegs).save(path, quality=88)


def _show(result: Shots) -> None:
    from seenit.reports.shots import timestamp
    from seenit.reports.words import counted

    show((result.video, "bold"), f": {counted(len(result.shots), 'shot')}")
    rows = []
    for number, shot in enumerate(result.shots, 1):
        mixed = shot.transition_end - shot.transition_start
        how = f"{shot.transition}, {mixed:.2f} s" if mixed else shot.transition or ""
        length, frames = shot.end - shot.start, f"{shot.start_frame}-{shot.end_frame - 1}"
        rows.append([number, *map(timestamp, (shot.start, shot.end)), f"{length:.2f}", frames, how])
    show_table(["shot", "start", "end", "seconds", "frames", "begins with"], rows)


def run(args: Namespace) -> int:
    from seenit.analyses.shots import find_all
    from seenit.batch import Batch
    from seenit.workers import Workers

    if args.method == "placenet" and not args.model:
        say(
            "no place classifier was given with --model, so an ImageNet classifier labels the "
            "frames; `seenit train places` or `seenit model import` makes one"
        )
    counts: Counter[str] = Counter()
    workers = Workers(args.jobs)
    try:
        with progress("Finding shots") as advance:
            batch = Batch(args.paths, advance)
            exports = _Exports(args, workers, [file.path for file in batch.files])
            for result in find_all(batch, workers, workers.count, args.method, args.model):
                counts[result.status] += 1
                if args.json:
                    emit(result)
                elif result.shots:
                    _show(result)
                if result.error:
                    complain(f"{result.video}: {result.error}")
                if result.shots:
                    exports.write(result)
    finally:
        workers.shutdown(cancel_futures=True)
    summarise(counts, batch.skipped, "video")
    return FAILED if counts["unreadable"] else CLEAN
