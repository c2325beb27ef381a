"""Style similarity: how alike two videos are made, whether or not they share any footage."""

from collections.abc import Callable

import cv2
import numpy as np

from seenit.arrays import Floats
from seenit.fingerprint import Similarity
from seenit.structure.cover import TMAX, TMIN, count_of, cover_rates, most_matches
from seenit.structure.results import Style
from seenit.structure.series import Series

FINEST_STEP = 0.25
MOST_SAMPLES = 2048
FALL_OFF = 6.0
"""Each diagonal counts this many times less than its neighbour that is nearer the chosen one."""
LEAST_DIAGONAL = 0.5
"""Of the longest. A corner's one box would otherwise speak for two whole videos."""


def step_for(*durations: float) -> float:
    """Seconds between samples. Long videos get long steps, so the matrix has a bounded size."""
    return max(FINEST_STEP, max(durations) / MOST_SAMPLES)


def measure(rates: Floats, weights: Floats) -> float:
    """Average each diagonal, and take the greatest sum that favours those near one of them."""
    rows, columns = np.indices(rates.shape)
    diagonals = (columns - rows + len(rates) - 1).ravel()
    lengths = np.bincount(diagonals, weights.ravel())
    means = np.bincount(diagonals, (rates * weights).ravel()) / lengths
    chosen = np.flatnonzero(lengths >= LEAST_DIAGONAL * lengths.max())
    favour = FALL_OFF ** -np.abs(chosen[:, None] - np.arange(len(means))) * lengths
    return float((favour @ means / favour.sum(1)).max())


class Styles:
    """The cover rates of two videos, for each feature that both have."""

    def __init__(
        self, first: Series, second: Series, rate: Callable[[Floats, Floats], Floats] = cover_rates
    ) -> None:
        shared = [name for name in first if name in second]
        self.rates = {name: rate(first[name], second[name]) for name in shared}
        self._sides = first[shared[0]], second[shared[0]]
        self._summed = np.mean(list(self.rates.values()), 0)

    def style(self) -> Style:
        weights = most_matches(*self._sides, TMIN, TMAX)
        features = {name: round(measure(each, weights), 3) for name, each in self.rates.items()}
        return Style(round(measure(self._summed, weights), 3), features)

    def matrix(self, step: float) -> Similarity:
        """Each box's rate along its diagonal, summed over the features and smoothed."""
        pieces = TMAX // TMIN
        # Dividing by the smoothed diagonals themselves keeps a full rate at 1.
        smooth, full = (
            cv2.GaussianBlur(np.kron(rates, np.eye(pieces)), (0, 0), pieces / 4)
            for rates in (self._summed, np.ones_like(self._summed))
        )
        rows, columns = (np.arange(count_of(side, TMIN)) * TMIN * step for side in self._sides)
        return Similarity(rows, columns, (smooth / full)[: len(rows), : len(columns)])
