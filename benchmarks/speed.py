"""Time seenit beside vPDQ and pdqhash on the same files, and print Markdown tables.

Usage: python benchmarks/speed.py MEDIA_DIR [--only PART...]

Every figure is of a whole command at its default settings, start-up included. The first run
makes the files and the peers' environment under build/speed.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from speed_files import CLIP_SECONDS, DENSE, ENCODINGS, SMALL, UPLOAD, USUAL, Encoding, Files
from speed_runs import (
    BUILD,
    PDQ,
    VPDQ,
    Cost,
    add_afresh,
    bytes_stored,
    install_peers,
    measure,
    seenit,
)

from seenit import Library, SeenitError

EXCERPT_START, EXCERPT_SECONDS = 3.5, 3
"""Across the end of a group of pictures, where samples are farthest apart."""
PHOTOS, BATCH, UNRELATED = 40, 8, 50
COSTS = (
    "Peer CPU s", "`add` CPU s", "`add` CPU ratio", "`add` wall ratio",
    "`check` CPU ratio", "`check` wall ratio", "Peak MB (peer)", "Stored kB (peer)",
)  # fmt: skip
Row = Sequence[object]


class Bench:
    def __init__(self, media: Path, scratch: Path) -> None:
        self.files, self.peers = Files(media, BUILD / "files"), install_peers(BUILD / "peers")
        self.library, self.unrelated = scratch / "library", scratch / "unrelated"
        self._make_unrelated(*self.files.photos(PHOTOS), self.files.clip(SMALL))
        # A first run of everything, which isn't counted, fills the caches.
        self.beside_peer(VPDQ, self.files.clip(SMALL))
        self.beside_peer(PDQ, *self.files.photos(1))

    def _make_unrelated(self, *uploads: Path) -> None:
        """A media folder may hold one picture twice, and a match would add its verification."""
        add_afresh(self.unrelated, self.files.others(UNRELATED))
        with Library(self.unrelated) as library:
            results = library.check_all(uploads)
            held = {match.id for result in results for match in result.matches}
            for reference in library.remove(*held):
                print(
                    f"left out of the library, as an upload has it: {reference.reference}",
                    file=sys.stderr,
                )

    def beside_peer(self, script: str, *paths: Path) -> Row:
        """A ratio is the peer's time over seenit's, so more is better."""
        peer = measure(self.peers, "-c", script, *paths)
        add, check = add_afresh(self.library, *paths), seenit("check", self.unrelated, *paths)
        if unclean := [line["query"] for line in check.lines if line["verdict"] != "allow"]:
            print(f"not allowed, though unrelated: {unclean}", file=sys.stderr)
        peer_bytes = sum(line["bytes"] for line in peer.lines)
        return (
            f"{peer.cpu:.1f}",
            f"{add.cpu:.1f}",
            *_ratios(peer, add),
            *_ratios(peer, check),
            f"{max(add.memory, check.memory) / 1e6:.0f} ({peer.memory / 1e6:.0f})",
            f"{bytes_stored(self.library) / 1e3:.0f} ({peer_bytes / 1e3:.1f})",
        )

    def encodings(self) -> Iterator[Row]:
        yield "Encoding, key frames every", "Length s", *COSTS
        for encoding in ENCODINGS:
            seconds = 60 if encoding.height <= 1080 else 20
            costs = self.beside_peer(VPDQ, self.files.repeated(encoding, seconds))
            yield encoding.title, seconds, *costs

    def jobs(self) -> Iterator[Row]:
        files = self.files
        yield "Job", *COSTS
        yield f"One 10 s clip, {USUAL.title}", *self.beside_peer(VPDQ, files.clip(USUAL))
        for encoding, minutes in (DENSE, 4), (SMALL, 5):
            costs = self.beside_peer(VPDQ, files.repeated(encoding, 60 * minutes))
            yield f"One {minutes} min file, {encoding.title}", *costs
        clips = [files.repeated(USUAL, CLIP_SECONDS, copy) for copy in range(BATCH)]
        yield f"{BATCH} clips of 10 s, {USUAL.title}", *self.beside_peer(VPDQ, *clips)
        yield f"{PHOTOS} JPEGs of 12 megapixels", *self.beside_peer(PDQ, *files.photos(PHOTOS))

    def excerpts(self) -> Iterator[Row]:
        yield "Encoding", "A 3 s excerpt checked against it", "It checked against the excerpt"
        excerpt = self.files.clip(UPLOAD, EXCERPT_START, EXCERPT_SECONDS)
        add_afresh(self.library, excerpt)
        holders = seenit("check", self.library, *map(self.files.clip, ENCODINGS)).lines
        for encoding, holder in zip(ENCODINGS, holders, strict=True):
            yield encoding.title, self._excerpt_in(encoding, excerpt), _found(holder, "query")

    def _excerpt_in(self, encoding: Encoding, excerpt: Path) -> str:
        add_afresh(self.library, self.files.clip(encoding))
        return _found(seenit("check", self.library, excerpt).lines[0], "ref")

    def latency(self) -> Iterator[Row]:
        yield "Measure", "Figure"
        if hasattr(os, "sched_setaffinity") and len(os.sched_getaffinity(0)) > 1:
            long = self.files.repeated(USUAL, 180)
            one, two = (add_afresh(self.library, long, cores=cores).wall for cores in (1, 2))
            yield f"`add` of one 3 min file, {USUAL.title}: two cores over one", f"{one / two:.2f}x"
        (photo,) = self.files.photos(1)
        cold = statistics.median(seenit("check", self.unrelated, photo).wall for _ in range(3))
        yield "`check` of one 12-megapixel image from a cold start", f"{cold:.2f} s"
        add_afresh(self.library, self.files.clip(USUAL))
        upload = self.files.repeated(UPLOAD, 30)
        with Library(self.library) as library:
            library.check(upload)
            began = time.perf_counter()
            verdict = library.check(upload).verdict
            warm = time.perf_counter() - began
        yield "`check` of a matching 30 s 720p upload, warm", f"{warm:.2f} s ({verdict})"

    def hours(self) -> Iterator[Row]:
        yield f"Two hours, {SMALL.title}", "CPU s", "Peak MB"
        path = self.files.repeated(SMALL, 7200)
        costs = add_afresh(self.library, path), seenit("check", self.unrelated, path)
        for command, cost in zip(("`add`", "`check`"), costs, strict=True):
            yield command, f"{cost.cpu:.0f}", f"{cost.memory / 1e6:.0f}"


def _ratios(peer: Cost, ours: Cost) -> Row:
    return f"{peer.cpu / ours.cpu:.1f}x", f"{peer.wall / ours.wall:.1f}x"


def _found(line: dict, side: str) -> str:
    if not line["matches"]:
        return "missed"
    segment = line["matches"][0]["segments"][0]
    return f"{line['verdict']}, at {segment[side + '_start']:.1f}-{segment[side + '_end']:.1f} s"


def print_table(rows: Iterable[Row]) -> None:
    for number, row in enumerate(rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
        if not number:
            print("|---" * len(row) + "|")
    print()


def main() -> None:
    parts = ["encodings", "jobs", "excerpts", "latency"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("media", type=Path, help="a folder with an HD video and 100 images")
    parser.add_argument("--only", nargs="+", choices=[*parts, "hours"], default=parts)
    args = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(args.media, Path(scratch))
            for part in args.only:
                print_table(getattr(bench, part)())
    except SeenitError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
