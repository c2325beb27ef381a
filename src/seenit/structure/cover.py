"""The cover rate: an estimate of the longest common subsequence, for every pair of stretches.

A series is [samples, components], scaled so that values within 1 of each other match. Its
stretches of `TMAX` samples, against those of another, are the boxes of the similarity matrix.
"""

from typing import NamedTuple

import numpy as np

from seenit.arrays import Floats, Ints, Mask

TMIN, TMAX = 2, 16
"""In samples. `TMAX` is `TMIN` times a power of two."""
BOXES_AT_ONCE = 4096


class Envelope(NamedTuple):
    """Each piece's erosion and dilation, [components, pieces]. Padding is empty."""

    low: Floats
    high: Floats

    @staticmethod
    def of(series: Floats, size: int, pieces: int) -> "Envelope":
        padded = np.full((2, series.shape[1], pieces * size), np.inf, np.float32)
        padded[..., : len(series)] = series.T - 0.5, -series.T - 0.5
        low, high = padded.reshape(2, -1, pieces, size).min(3)
        return Envelope(low, -high)

    def halved(self) -> "Envelope":
        low, high = self
        return Envelope(
            np.minimum(low[:, ::2], low[:, 1::2]), np.maximum(high[:, ::2], high[:, 1::2])
        )

    def meets(self, other: "Envelope") -> Mask:
        return np.asarray(((self.low <= other.high) & (other.low <= self.high)).all(0))

    def take(self, pieces: Ints) -> "Envelope":
        """Along the last axis, which keeps boxes side by side in memory."""
        return Envelope(self.low.take(pieces, -1), self.high.take(pieces, -1))


def count_of(series: Floats, size: int) -> int:
    return -(-len(series) // size)


def candidate_boxes(first: Floats, second: Floats, tmax: int = TMAX) -> tuple[Ints, Ints]:
    """Quadratic intersection: quarter the matrix, and drop what has no range in common."""
    depth = (max(count_of(first, tmax), count_of(second, tmax)) - 1).bit_length()
    levels = [(Envelope.of(first, tmax, 2**depth), Envelope.of(second, tmax, 2**depth))]
    for _ in range(depth):
        levels.append((levels[-1][0].halved(), levels[-1][1].halved()))
    rows = columns = np.zeros(1, int)
    for level, (ours, theirs) in enumerate(reversed(levels)):
        if level:
            rows = np.add.outer([0, 0, 1, 1], 2 * rows).ravel()
            columns = np.add.outer([0, 1, 0, 1], 2 * columns).ravel()
        kept = ours.take(rows).meets(theirs.take(columns))
        rows, columns = rows[kept], columns[kept]
    return rows, columns


def in_order(matches: Mask) -> Ints:
    """From [pieces, pieces, boxes]: how many pieces each box can match without crossing.

    Halves are matched first to first and second to second, or else one of them across.
    """
    counts = matches.view(np.uint8)
    while len(counts) > 1:
        across = np.maximum(counts[::2, 1::2], counts[1::2, ::2])
        counts = np.maximum(counts[::2, ::2] + counts[1::2, 1::2], across)
    return np.asarray(counts[0, 0])


def most_matches(first: Floats, second: Floats, unit: int, tmax: int) -> Ints:
    """For each box, the pieces of `unit` samples on its shorter side. The last ones are cut off."""
    sides = (
        np.diff(np.arange(0, len(each), tmax) // unit, append=count_of(each, unit))
        for each in (first, second)
    )
    return np.minimum(next(sides)[:, None], next(sides))


def cover_rates(first: Floats, second: Floats, tmin: int = TMIN, tmax: int = TMAX) -> Floats:
    """[stretches of the first, stretches of the second], from 0 to 1."""
    pieces = tmax // tmin

    def by_stretch(series: Floats) -> Envelope:
        envelope = Envelope.of(series, tmin, count_of(series, tmax) * pieces)
        shape = series.shape[1], -1, pieces
        return Envelope(*(side.reshape(shape).transpose(0, 2, 1).copy() for side in envelope))

    ours, theirs = by_stretch(first), by_stretch(second)
    matched = np.zeros((count_of(first, tmax), count_of(second, tmax)), np.float32)
    rows, columns = candidate_boxes(first, second, tmax)
    for start in range(0, len(rows), BOXES_AT_ONCE):
        boxes = rows[start : start + BOXES_AT_ONCE], columns[start : start + BOXES_AT_ONCE]
        down = Envelope(*(side[:, :, None] for side in ours.take(boxes[0])))
        across = Envelope(*(side[:, None] for side in theirs.take(boxes[1])))
        matched[boxes] = in_order(down.meets(across))
    return matched / most_matches(first, second, tmin, tmax)
