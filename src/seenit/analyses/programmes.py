"""Split a long recording into its programmes."""

import math
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any

from seenit.analyses.progress import warn_of
from seenit.analyses.recordings import Recording, Recordings, load_timeline
from seenit.batch import PathLike
from seenit.errors import SeenitError
from seenit.store.store import Store
from seenit.structure.blocks import find_blocks, shortest_for
from seenit.structure.results import Programme
from seenit.types import Span
from seenit.workers import OnProgress, report


def _boundaries(path: Path, folder: Path, recording: Recording, shortest: float) -> list[float]:
    from seenit.media.opening import open_media
    from seenit.structure.ends import cut_beyond, viewer_of

    timeline, cuts = load_timeline(folder, [recording]), []
    rows = find_blocks(timeline, recording.duration, shortest)
    with open_media(path) as media, closing(Store.open(folder)) as store:
        for time in timeline.frames.times[rows]:
            report(1)
            cuts.append(
                cut_beyond(viewer_of(store, recording.key, media, Span(time, time)), time, -1)
            )
    return cuts


def require_one(video: PathLike, shortest: float | None) -> None:
    if Path(video).is_dir():
        raise SeenitError(f"{video} is a folder: programmes are found in one recording at a time")
    if shortest is not None and not 1 <= shortest < math.inf:
        raise SeenitError(f"the shortest programme must be 1 s or more: {shortest:g}")


def find_programmes(recordings: Recordings, shortest: float | None = None) -> list[Programme]:
    """Of the one recording that has been read. Together they cover all of it."""
    (recording,), library = recordings.all, recordings.library
    call = library.path, recording, shortest or shortest_for(recording.duration)
    cuts = library.executor.submit(_boundaries, Path(recording.video).absolute(), *call).result()
    edges = (round(time, 3) for time in [0.0, *cuts, recording.duration])
    return [Programme(start, end) for start, end in pairwise(edges)]


def programmes(
    video: PathLike,
    *,
    shortest: float | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> list[Programme]:
    """The programmes of a recording, none under `shortest` seconds. Damage gives a warning."""
    require_one(video, shortest)
    with Recordings(**settings) as recordings:
        recordings.read(video, on_progress)
        warn_of(recordings.problems)
        return find_programmes(recordings, shortest)
