"""What the baselines share: a vector for each second of a file, and exact search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.errors import UnreadableError
from seenit.evaluation.benchmark import Pair, Query
from seenit.evaluation.caching import cached, stamp
from seenit.evaluation.running import Answer, Trial
from seenit.jobs import load_encoder, try_encoder
from seenit.media.opening import open_media
from seenit.settings import SHIPPED_ENCODER
from seenit.workers import report

PICTURE_KINDS = ("clip", "still", "image", "image_in_video")
SIDE = 640
FRAMES_A_BATCH = 16

Describe = Callable[[Sequence[Pixels]], tuple[Floats, Floats]]
"""Unit vectors [n, d] and their bias [n]. It must survive pickling."""


@dataclass(frozen=True)
class Described:
    times: Floats
    vectors: Floats
    bias: Floats


@dataclass(frozen=True)
class _Encoding:
    path: Path
    device: str

    def __call__(self, pictures: Sequence[Pixels]) -> tuple[Floats, Floats]:
        return load_encoder(self.path, self.device)(pictures)


def encoder_of(trial: Trial) -> tuple[Describe, str]:
    """The trial's encoder, or the shipped one, and a name to keep its vectors under."""
    path = trial.file or SHIPPED_ENCODER
    trial.bench.workers.submit(try_encoder, path).result()
    return _Encoding(path, trial.bench.device), stamp(path)


def _described(path: Path, describe: Describe, cache: Path) -> Described:
    def compute() -> list[Floats]:
        parts = []
        with open_media(path) as media:
            frames = (frame for frame in media.samples(SIDE, 1.0) if frame.track == 0)
            while batch := list(islice(frames, FRAMES_A_BATCH)):
                report(0)
                times = np.array([frame.time for frame in batch])
                parts.append((times, *describe([frame.pixels for frame in batch])))
        if not parts:
            raise UnreadableError("it has no picture")
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    return Described(*cached(cache, path, compute))


def nearest(
    trial: Trial,
    queries: Sequence[Query],
    describer: tuple[Describe, str],
    prepare: Callable[[Described], Described] = lambda described: described,
) -> Iterator[Answer]:
    """Rank the references of the kind that each query copies.

    A pair's score is the mean, over the query's frames, of the best similarity to a frame of the
    reference, less the query frame's bias. For an image inside a video it is the best of them.
    """

    def each(title: str, paths: list[Path]) -> Iterator[Described | UnreadableError]:
        cache = trial.bench.cache / "vectors" / describer[1]
        for _, one in trial.bench.each(title, _described, paths, len(paths), describer[0], cache):
            yield prepare(one) if isinstance(one, Described) else one

    for kind in dict.fromkeys(query.kind for query in queries):
        sought, references = trial.sought_by(kind), {}
        described = each("Describing references", [one.path for one in sought])
        for one, reference in zip(described, sought, strict=True):
            if isinstance(one, Described):
                references[reference.id] = one
            else:
                trial.bench.say(f"{reference.path}: {one}")
        asked = [query for query in queries if query.kind == kind]
        if not references:
            yield from (Answer(query.id) for query in asked)
            continue
        index = _Index(references)
        for one, query in zip(each("Searching", [q.path for q in asked]), asked, strict=True):
            if isinstance(one, Described):
                yield Answer(query.id, index.ranked(query, one, trial.depth))
            else:
                yield Answer(query.id, error=str(one))


class _Index:
    def __init__(self, references: dict[str, Described]) -> None:
        self._references = list(references.items())
        self._vectors = np.concatenate([one.vectors for one in references.values()])
        self._starts = np.cumsum([0, *(len(one.times) for one in references.values())])[:-1]

    def ranked(self, query: Query, described: Described, depth: int) -> tuple[Pair, ...]:
        best = np.array(
            [np.maximum.reduceat(self._vectors @ row, self._starts) for row in described.vectors]
        )
        best -= described.bias[:, None]
        scores = best.max(0) if query.kind == "image_in_video" else best.mean(0)
        pairs = []
        for place in np.argsort(-scores, kind="stable")[:depth]:
            id, reference = self._references[place]
            # Only a still is given a moment: these methods don't align.
            row = (reference.vectors @ described.vectors[0]).argmax()
            moment = float(reference.times[row]) if query.kind == "still" else 0.0
            pairs.append(Pair(query.id, id, 0, 0, moment, moment, score=float(scores[place])))
        return tuple(pairs)
