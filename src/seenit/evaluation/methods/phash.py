"""The 64-bit DCT perceptual hash of one frame a second, by Hamming distance."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.evaluation.baselines import PICTURE_KINDS, nearest
from seenit.evaluation.benchmark import Query
from seenit.evaluation.building.survey import thumb_of
from seenit.evaluation.running import Answer, Trial

KINDS = PICTURE_KINDS


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    return nearest(trial, queries, (hashes, "phash"))


def hashes(pictures: Sequence[Pixels]) -> tuple[Floats, Floats]:
    """Bits as vectors of +-1/8, so that a dot product is 1 - Hamming distance / 32."""
    waves = np.array(
        [cv2.dct(thumb_of(one).astype(np.float32))[:8, :8].ravel() for one in pictures]
    )
    bits = waves > np.median(waves, 1, keepdims=True)
    return np.where(bits, 1 / 8, -1 / 8).astype(np.float32), np.zeros(len(pictures), np.float32)
