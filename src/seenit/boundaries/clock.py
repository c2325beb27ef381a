"""A video's frame rate, from the times of its frames."""

import math
from collections.abc import Sequence

import numpy as np

from seenit.arrays import Floats
from seenit.media.base import Media

USUAL_RATE = 25.0
OPENING_SECONDS = 10.0
ROUNDING = 0.0011
"""Some containers count in milliseconds."""


def frame_rate(times: Sequence[float] | Floats) -> float:
    """Where frames were dropped or held, this is the rate of those that weren't."""
    gaps = np.diff(times)
    if not (gaps > 0).any():
        return USUAL_RATE
    short = np.quantile(gaps[gaps > 0], 0.25, method="lower")
    usual = gaps[np.abs(gaps - short) <= max(ROUNDING, short / 5)]
    rate = 1 / float(usual.mean())
    whole = max(1, round(rate))
    nearest = min(whole, whole / 1.001, key=lambda standard: abs(standard - rate))
    return float(nearest) if math.isclose(nearest, rate, rel_tol=0.005) else round(rate, 3)


def opening_rate(media: Media) -> float:
    """The rate of the first seconds, for which nothing has to be decoded."""
    times: list[float] = []

    def note(time: float) -> bool:
        times.append(time)
        return False

    list(media.frames(0, OPENING_SECONDS, 1, wanted=note))
    return frame_rate(times)
