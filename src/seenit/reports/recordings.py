"""The pages that show a recording's repeats or programmes, with its self-similarity matrix."""

import io
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from seenit.analyses.recordings import Recordings
from seenit.reports.pages import write_page
from seenit.reports.plot import plot_matrix, tick_times
from seenit.reports.words import counted
from seenit.structure.results import Programme, Repeat
from seenit.types import Segment

STRIP = 0.1, 0.3, 0.5, 0.7, 0.9


def draw_self_similarity(recordings: Recordings, boxes: Sequence[Segment]) -> bytes:
    """A JPEG. The boxes' times are those of the recordings laid end to end."""
    starts = recordings.starts
    duration, thumbnails = starts[-1] + recordings.all[-1].duration, {}
    for time in tick_times(duration):
        number = bisect(starts, time) - 1
        if jpeg := recordings.thumbnail(recordings.all[number].video, time - starts[number]):
            thumbnails[time] = jpeg
    picture = io.BytesIO()
    sides = (duration, duration), (thumbnails, thumbnails)
    plot = plot_matrix(recordings.matrix(), *sides, boxes, legend="")
    plot.save(picture, "jpeg", quality=90)
    return picture.getvalue()


def _strip(recordings: Recordings, video: str, start: float, end: float) -> list[bytes]:
    jpegs = (recordings.thumbnail(video, start + share * (end - start)) for share in STRIP)
    return list(filter(None, jpegs))


def write_repeats(path: Path, recordings: Recordings, repeats: Sequence[Repeat]) -> None:
    origins = dict(zip((each.video for each in recordings.all), recordings.starts, strict=True))
    boxes = [
        Segment(*(time + origins[each.video] for each in pair for time in (each.start, each.end)))  # type: ignore[arg-type]
        for repeat in repeats
        for pair in pairwise(repeat.occurrences)
    ]
    firsts = [repeat.occurrences[0] for repeat in repeats]
    write_page(
        path,
        "repeats.html",
        recordings=recordings,
        origins=origins,
        matrix=draw_self_similarity(recordings, boxes),
        groups=zip(repeats, (_strip(recordings, **vars(each)) for each in firsts), strict=True),
        summary=counted(len(repeats), "repeat"),
    )


def write_programmes(path: Path, recordings: Recordings, programmes: Sequence[Programme]) -> None:
    (recording,) = recordings.all
    boxes = [Segment(each.start, each.end, each.start, each.end) for each in programmes]
    strips = (_strip(recordings, recording.video, each.start, each.end) for each in programmes)
    write_page(
        path,
        "programmes.html",
        recordings=recordings,
        origins={recording.video: 0},
        matrix=draw_self_similarity(recordings, boxes),
        groups=zip(programmes, strips, strict=True),
        summary=counted(len(programmes), "programme"),
    )
