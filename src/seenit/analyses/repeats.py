"""Find what airs more than once, within one recording or across many."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from seenit.analyses.progress import stage, warn_of
from seenit.analyses.recordings import Recording, Recordings, load_timeline
from seenit.batch import Paths
from seenit.errors import SeenitError
from seenit.store.store import Store
from seenit.structure.echoes import Echo, find_echoes
from seenit.structure.repeats import SHORTEST, Rerun, group_airings
from seenit.structure.results import Occurrence, Repeat
from seenit.structure.timeline import PAUSE
from seenit.types import Span
from seenit.workers import OnProgress

READING = 0.85
"""The share of the whole job that reading takes."""
LEAST_SHORTEST = 2.0
JOBS_A_CORE = 4


def search_job(folder: Path, recordings: list[Recording], shortest: float) -> list[Echo]:
    return find_echoes(load_timeline(folder, recordings), shortest)


def _verify(
    folder: Path, reels: list[tuple[int, Path, float]], job: tuple[int, list[Echo]]
) -> list[Rerun]:
    from seenit.media.opening import open_media
    from seenit.structure.airings import Reel, Verifier

    number, echoes = job
    everything = [Reel(*reel) for reel in reels]
    with open_media(everything[number].path) as media, closing(Store.open(folder)) as store:
        return list(Verifier(store, media, everything[number], everything).reruns(echoes))


def _shares(echoes: list[Echo], starts: list[float], size: int) -> Iterator[tuple[int, list[Echo]]]:
    """Jobs within one recording each. Echoes that overlap stay together: one may do for all."""
    job: list[Echo] = []
    number, reached = 0, 0.0
    for echo in sorted(echoes, key=lambda echo: echo.times[0]):
        own = bisect(starts, echo.times[0]) - 1
        if job and (own != number or (len(job) >= size and echo.times[0] > reached)):
            yield number, job
            job = []
        job.append(echo)
        number, reached = own, max(reached, echo.times[-1])
    if job:
        yield number, job


def _occurrence(span: Span, recordings: Sequence[Recording], starts: list[float]) -> Occurrence:
    number = bisect(starts, span.start + PAUSE / 2) - 1
    recording, origin = recordings[number], starts[number]
    start, end = max(0.0, span.start - origin), min(recording.duration, span.end - origin)
    return Occurrence(recording.video, round(float(start), 3), round(float(end), 3))


def require_shortest(shortest: float) -> None:
    if not LEAST_SHORTEST <= shortest < math.inf:
        raise SeenitError(f"the shortest repeat must be {LEAST_SHORTEST:g} s or more: {shortest:g}")


def find_repeats(
    recordings: Recordings, shortest: float = SHORTEST, on_progress: OnProgress | None = None
) -> list[Repeat]:
    """The groups, in the order of their first airing."""
    require_shortest(shortest)
    library, starts = recordings.library, recordings.starts
    echoes = library.executor.submit(search_job, library.path, recordings.all, shortest).result()
    reels = [
        (each.key, Path(each.video).absolute(), start)
        for each, start in zip(recordings.all, starts, strict=True)
    ]
    jobs = list(_shares(echoes, starts, len(echoes) // (JOBS_A_CORE * library.cores)))
    reruns: list[Rerun] = []
    verified = library.executor.map(partial(_verify, library.path, reels), jobs)
    for count, found in enumerate(verified, 1):
        reruns += found
        if on_progress:
            on_progress(count / len(jobs))
    return [
        Repeat(
            tuple(_occurrence(span, recordings.all, starts) for span in spans),
            round(float(spans[0].length), 3),
        )
        for spans in group_airings(reruns, shortest)
    ]


def repeats(
    paths: Paths,
    *,
    shortest: float = SHORTEST,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> list[Repeat]:
    """The stretches of `shortest` seconds or more that air more than once in these videos.

    A damaged recording gives a warning, and one that can't be read at all an error.
    """
    require_shortest(shortest)
    with Recordings(**settings) as recordings:
        recordings.read(paths, stage(on_progress, 0, READING))
        recordings.require_readable()
        warn_of(recordings.problems)
        return find_repeats(recordings, shortest, stage(on_progress, READING, 1))
