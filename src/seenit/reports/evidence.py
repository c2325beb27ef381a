"""The page that shows the evidence for each match, fit to attach to a takedown notice."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from PIL import Image

from seenit.errors import UnreadableError
from seenit.fingerprint import Preview, Similarity
from seenit.library import Library
from seenit.media.walking import sha256
from seenit.reports.pages import write_page
from seenit.reports.plot import CELL, plot_matrix, tick_times
from seenit.types import VERDICTS, Match, Reference, Result, Segment
from seenit.workers import OnProgress

SEGMENTS_PICTURED = 6
FRAME_SIDE = 560


@dataclass(frozen=True)
class Pair:
    """One moment on both sides."""

    segment: Segment
    query_time: float
    query: bytes | None
    ref: Preview | None


@dataclass(frozen=True)
class Exhibit:
    match: Match
    reference: Reference
    pairs: list[Pair]
    matrix: bytes | None


def draw_matrix(
    library: Library, result: Result, reference: Reference, matrix: Similarity
) -> Image.Image:
    previews = {
        time: library.preview(reference.id, time) for time in tick_times(reference.duration)
    }
    thumbnails = (
        library.snapshots(result.query, tick_times(result.duration), CELL * 2),
        {time: preview.jpeg for time, preview in previews.items() if preview},
    )
    segments = [s for match in result.matches if match.id == reference.id for s in match.segments]
    return plot_matrix(matrix, (result.duration, reference.duration), thumbnails, segments)


def _pairs(library: Library, result: Result, match: Match) -> list[Pair]:
    segments = [segment for segment in match.segments if "picture" in segment.evidence]
    moments = []
    for segment in segments[:SEGMENTS_PICTURED]:
        long = segment.ref_span.length > 2 and len(segments) < 3
        for share in (0.15, 0.5, 0.85) if long else (0.5,):
            preview = library.preview(match.id, segment.ref_start + share * segment.ref_span.length)
            if preview and segment.ref_span.length:
                share = min(1, max(0, (preview.time - segment.ref_start) / segment.ref_span.length))
            moments.append(
                (segment, segment.query_start + share * segment.query_span.length, preview)
            )
    # A hair late, so that rounding can't pick the frame before.
    frames = library.snapshots(result.query, [time + 0.01 for _, time, _ in moments], FRAME_SIDE)
    return [Pair(segment, time, frames.get(time + 0.01), ref) for segment, time, ref in moments]


def _exhibits(library: Library, result: Result) -> list[Exhibit]:
    if not result.matches:
        return []
    matrices = library.similarities(result.query, [match.id for match in result.matches])
    exhibits = []
    for match, matrix in zip(result.matches, matrices, strict=True):
        reference, picture = library[match.id], io.BytesIO()
        if matrix.values.size > 1:
            draw_matrix(library, result, reference, matrix).save(picture, "jpeg", quality=88)
        exhibits.append(
            Exhibit(match, reference, _pairs(library, result, match), picture.getvalue() or None)
        )
    return exhibits


def _section(library: Library, result: Result) -> tuple[Result, str | None, list[Exhibit]]:
    """With the file's SHA-256. One that has gone since its check doesn't cost the whole page."""
    if result.status == "unreadable":
        return result, None, []
    try:
        return result, sha256(Path(result.query)), _exhibits(library, result)
    except UnreadableError as error:
        bare = [Exhibit(match, library[match.id], [], None) for match in result.matches]
        return (
            replace(result, error=f"it couldn't be read again for this page: {error}"),
            None,
            bare,
        )


def write_report(
    path: Path, library: Library, results: Sequence[Result], on_progress: OnProgress | None = None
) -> None:
    """The gravest verdicts come first."""
    ordered, files = sorted(results, key=lambda result: -VERDICTS.index(result.verdict)), []
    threads = ThreadPoolExecutor(library.cores)
    try:
        for section in threads.map(partial(_section, library), ordered):
            files.append(section)
            if on_progress:
                on_progress(len(files) / len(ordered))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    write_page(path, "evidence.html", files=files, made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")
