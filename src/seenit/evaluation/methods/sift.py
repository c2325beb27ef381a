"""The image search of the PlaceNet paper: SIFT over the frames of each shot.

`--method sift:FILE.json` changes any of `Settings`, as in {"frames": "three", "ratio": 2.0}.
Scores are scaled to put the second threshold, `matches`, at the default for review.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from seenit.analyses.shots import find
from seenit.arrays import Floats
from seenit.boundaries import sift
from seenit.boundaries.placenet import quarter_seconds
from seenit.boundaries.results import Shots
from seenit.boundaries.scanning import every_frame
from seenit.errors import SeenitError
from seenit.evaluation.benchmark import Pair, Query, Registered
from seenit.evaluation.caching import cached
from seenit.evaluation.running import Answer, Trial
from seenit.media.base import Frame, Media
from seenit.media.opening import open_media
from seenit.settings import Policy
from seenit.workers import report

KINDS = ("still",)
CALIBRATED = True


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's best."""

    frames: str = "step"
    """Of each shot: "step" for one every quarter of a second; "three" for first, middle, last."""
    side: int = 128
    ratio: float = 1.6
    """The first threshold: UBCMATCH's ratio of squared distances."""
    matches: int = 8

    @classmethod
    def read(cls, file: Path | None) -> "Settings":
        try:
            settings = cls(**json.loads(file.read_bytes())) if file else cls()
            sized = isinstance(settings.side, int) and 32 <= settings.side <= 1024
            strict = 1 <= settings.ratio < math.inf and 1 <= settings.matches < math.inf
            if settings.frames in ("step", "three") and sized and strict:
                return settings
        except (TypeError, ValueError):
            pass
        raise SeenitError(
            f'{file} must be a JSON object with any of frames ("step" or "three"), '
            "side (32 to 1024), ratio and matches (1 or more)"
        )

    def score(self, matches: int) -> float:
        least = self.matches - 0.5
        return matches / (matches + least * (1 / Policy.review - 1))


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    bench, job, references = trial.bench, (Settings.read(trial.file), trial.folder), []
    sought = trial.sought_by("still")
    for one, error in bench.each("Describing shots", _describe, sought, len(sought), *job):
        bench.say(f"{one.path}: {error}") if error else references.append(one)
    asking = tuple(references), trial.depth, *job
    for query, answer in bench.each("Searching", _answer, queries, len(queries), *asking):
        yield answer if isinstance(answer, Answer) else Answer(query.id, error=str(answer))


def _three(media: Media, found: Shots, side: int) -> Iterator[Frame]:
    for shot in found.shots:
        last = max(shot.start, (shot.end_frame - 1) / found.frame_rate)
        for time in shot.start, (shot.start + last) / 2, last:
            yield from list(media.frames(time, time, side))[-1:]


def _fingerprint(path: Path, settings: Settings, cache: Path) -> tuple[Floats, list[Floats]]:
    """The times of the chosen frames, and the descriptors of each."""

    def compute() -> list[Floats]:
        times, described, side = [], [], 3 * settings.side
        with open_media(path) as media:
            if settings.frames == "three":
                frames = _three(media, find(path, 1), side)
            else:
                frames = quarter_seconds(every_frame(media, side))
            for frame in frames:
                times.append(frame.time)
                described.append(sift.describe(frame.pixels, settings.side).astype(np.uint8))
                report(0)
        rows = np.concatenate([np.empty((0, 128), np.uint8), *described])
        return [np.array(times), np.cumsum([len(each) for each in described], dtype=int), rows]

    times, ends, rows = cached(cache, path, compute)
    return times, np.split(rows, ends)[:-1]


def _describe(reference: Registered, settings: Settings, cache: Path) -> None:
    _fingerprint(reference.path, settings, cache)


@lru_cache(maxsize=1)
def _fingerprints(
    references: tuple[Registered, ...], settings: Settings, cache: Path
) -> list[tuple[Floats, list[Floats]]]:
    return [_fingerprint(one.path, settings, cache) for one in references]


def _answer(
    query: Query, references: tuple[Registered, ...], depth: int, settings: Settings, cache: Path
) -> Answer:
    """A shot is as good as its best frame. Pooled, its frames would fail the ratio test."""
    with open_media(query.path) as media:
        pictures = [frame.pixels for frame in media.frames(0, 0, 3 * settings.side)]
    if not pictures:
        return Answer(query.id, error="it has no picture")
    keypoints, pairs = sift.describe(pictures[0], settings.side), []
    fingerprints = _fingerprints(references, settings, cache)
    for reference, (times, frames) in zip(references, fingerprints, strict=True):
        counts = sift.count_matches(keypoints, frames, settings.ratio)
        if counts.any():
            moment, score = float(times[counts.argmax()]), settings.score(int(counts.max()))
            pairs.append(Pair(query.id, reference.id, 0, 0, moment, moment, score=score))
        report(0)
    return Answer(query.id, tuple(sorted(pairs, key=lambda pair: -pair.score)[:depth]))
