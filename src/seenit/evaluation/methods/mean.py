"""One vector a file: the mean of an encoder's vectors at one frame a second."""

from collections.abc import Iterator, Sequence

import numpy as np

from seenit.evaluation.baselines import PICTURE_KINDS, Described, encoder_of, nearest
from seenit.evaluation.benchmark import Query
from seenit.evaluation.running import Answer, Trial

KINDS = PICTURE_KINDS


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    return nearest(trial, queries, encoder_of(trial), _pooled)


def _pooled(frames: Described) -> Described:
    mean = frames.vectors.mean(0, keepdims=True)
    return Described(np.zeros(1), mean / max(float(np.linalg.norm(mean)), 1e-9), np.zeros(1))
