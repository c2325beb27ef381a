"""The cover rate against exact LCSS: its error, its cost, and the style similarity of each.

The figure is the chance that two takes or episodes of one production, which share no footage,
score above two unrelated videos.
"""

import time
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from rows._broadcast import productions
from seenit.arrays import Floats, Ints, Mask
from seenit.media.opening import open_media
from seenit.structure.cover import (
    BOXES_AT_ONCE,
    TMAX,
    TMIN,
    candidate_boxes,
    count_of,
    cover_rates,
    most_matches,
)
from seenit.structure.series import Series, read_series
from seenit.structure.style import FINEST_STEP, Styles

UNRELATED = 60
TAKES = 8
EPISODE_SAMPLES = 160
TIMED_SAMPLES = 2048
SIZES = (TMIN, TMAX), (4, 32), (8, 64)


def by_table(matches: Mask) -> Ints:
    """The textbook recurrence on [samples, samples, boxes], for all boxes at once."""
    row = np.zeros((len(matches) + 1, matches.shape[2]), np.uint8)
    for line in matches.view(np.uint8):
        before = row.copy()
        np.maximum(before[1:], before[:-1] + line, out=row[1:])
        for column in range(1, len(row)):
            np.maximum(row[column], row[column - 1], out=row[column])
    return row[-1]


def by_bits(matches: Mask) -> Ints:
    """Bit-parallel LCSS: a row of the table is one machine word."""
    word = np.dtype(f"uint{len(matches)}")
    lines = np.zeros(matches.shape[::2], word)
    for column in range(len(matches)):
        lines |= matches[:, column] * word.type(1 << column)
    unmatched = ~np.zeros(matches.shape[2], word)
    for line in lines:
        found = unmatched & line
        unmatched = (unmatched + found) | (unmatched - found)
    return np.bitwise_count(~unmatched)


def lcss_rates(
    first: Floats, second: Floats, tmax: int = TMAX, count: Callable[[Mask], Ints] = by_bits
) -> Floats:
    """`cover_rates`, exactly and sample by sample. It has the same pruning of boxes."""

    def by_stretch(series: Floats) -> Floats:
        padded = np.full((count_of(series, tmax) * tmax, series.shape[1]), np.nan, np.float32)
        padded[: len(series)] = series
        return padded.reshape(-1, tmax, series.shape[1]).T.copy()

    ours, theirs = by_stretch(first), by_stretch(second)
    matched = np.zeros((ours.shape[2], theirs.shape[2]), np.float32)
    rows, columns = candidate_boxes(first, second, tmax)
    at_once = BOXES_AT_ONCE * TMAX // tmax
    for start in range(0, len(rows), at_once):
        boxes = rows[start : start + at_once], columns[start : start + at_once]
        down, across = ours.take(boxes[0], 2)[:, :, None], theirs.take(boxes[1], 2)[:, None]
        matched[boxes] = count(((down <= across + 1) & (across - 1 <= down)).all(0))
    return matched / most_matches(first, second, 1, tmax)


def _series(path: Path) -> Series:
    with open_media(path) as media:
        return read_series(media, FINEST_STEP)


def _episodes(series: Series) -> list[Series]:
    """Stretches of a long video that lie well apart stand in for its episodes."""
    length = len(series["colour"])
    if length < 3 * EPISODE_SAMPLES:
        return [series]
    starts = range(0, length - EPISODE_SAMPLES + 1, 2 * EPISODE_SAMPLES)
    return [{name: each[at:][:EPISODE_SAMPLES] for name, each in series.items()} for at in starts]


def _quickest(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    return min(times)


def _against_lcss(videos: list[Series], tmin: int, tmax: int) -> dict[str, float]:
    """On two long series of each feature, joined from different videos."""
    errors, seconds = [], np.zeros(3)
    for name in videos[0].keys() | {"loudness"}:
        columns = [video[name] for video in videos if name in video]
        if len(columns) < 2:
            continue
        pair = [np.concatenate(columns[side::2])[:TIMED_SAMPLES] for side in (0, 1)]
        jobs = [partial(cover_rates, *pair, tmin, tmax)]
        jobs += [partial(lcss_rates, *pair, tmax, count) for count in (by_bits, by_table)]
        errors.append((jobs[0]() - jobs[1]())[candidate_boxes(*pair, tmax)])
        seconds += [_quickest(job) for job in jobs]
    error = np.concatenate(errors)
    return {
        "mean_error": float(np.abs(error).mean()),
        "bias": float(error.mean()),
        "worst_error": float(np.abs(error).max()),
        "within_6_percent": float(np.mean(np.abs(error) <= 0.06)),
        "times_faster_than_bit_parallel": float(seconds[1] / seconds[0]),
        "times_faster_than_table": float(seconds[2] / seconds[0]),
    }


def _ranking(videos: list[tuple[str, Series]], rate: Callable[..., Floats]) -> dict[str, float]:
    scores: tuple[list[float], list[float]] = [], []
    for (first, ours), (second, theirs) in combinations(videos, 2):
        scores[first == second].append(Styles(ours, theirs, rate).style().overall)
    unrelated, related = map(np.array, scores)
    return {
        "auc": float(np.mean(np.sign(related[:, None] - unrelated)) / 2 + 0.5),
        "median_related": float(np.median(related)),
        "median_unrelated": float(np.median(unrelated)),
        "related_pairs": len(related),
        "unrelated_pairs": len(unrelated),
    }


def measure(media: Path, work: Path) -> dict[str, object]:
    sources = productions(media, tuning=True) | productions(media, tuning=False)
    longest = sorted(sources.items(), key=lambda each: -sum(piece.seconds for piece in each[1]))
    videos = [
        (name, episode)
        for name, pieces in longest[:UNRELATED]
        for piece in pieces[:TAKES]
        for episode in _episodes(_series(piece.path))
    ]
    cover, exact = _ranking(videos, cover_rates), _ranking(videos, lcss_rates)
    series = [each for _, each in videos]
    return {
        "metric": "AUC of style similarity",
        "method": cover["auc"],
        "baseline": exact["auc"],
        "style": cover,
        "against_lcss": {
            f"{tmin}/{tmax}": _against_lcss(series, tmin, tmax) for tmin, tmax in SIZES
        },
    }
