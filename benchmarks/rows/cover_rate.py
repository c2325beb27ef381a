"""The cover rate against exact LCSS: its error, its cost, and the style similarity of each.

The figure is the chance that two takes or episodes of one production, which share no footage,
score above two unrelated videos.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from rows._broadcast import productions
from seenit.arrays import Floats
from seenit.media.opening import open_media
from seenit.structure.cover import (
    TMAX,
    TMIN,
    candidate_boxes,
    count_of,
    cover_rates,
    most_matches,
)
from seenit.structure.series import Series, read_series
from seenit.structure.style import FINEST_STEP, Styles

PRODUCTIONS = 60
TAKES = 8
EPISODE_SAMPLES = 160
TIMED_SAMPLES = 2048
SIZES = (TMIN, TMAX), (4, 32), (8, 64)
TOLERANCES = 1, 1.25, 1.5, 2, 2.5, 3
"""Of the LCSS. An envelope is a tolerance of its own, so a wider one is the kindest comparison."""


def _by_stretch(series: Floats, tmax: int) -> Floats:
    """[components, samples, stretches]. The padding matches nothing."""
    padded = np.full((count_of(series, tmax) * tmax, series.shape[1]), np.nan, np.float32)
    padded[: len(series)] = series
    return padded.reshape(-1, tmax, series.shape[1]).T.copy()


def lcss_by_table(first: Floats, second: Floats, tmax: int) -> Floats:
    """The textbook recurrence, for all the boxes that quadratic intersection leaves at once."""
    boxes = candidate_boxes(first, second, tmax)
    ours, theirs = (
        _by_stretch(each, tmax).take(chosen, 2)
        for each, chosen in zip((first, second), boxes, strict=True)
    )
    row, low, high = np.zeros((tmax + 1, len(boxes[0])), np.uint8), theirs - 1, theirs + 1
    for values in ours.transpose(1, 0, 2)[:, :, None]:
        row[1:] = np.maximum(row[1:], row[:-1] + ((low <= values) & (values <= high)).all(0))
        for column in range(1, len(row)):
            np.maximum(row[column], row[column - 1], out=row[column])
    most = most_matches(first, second, 1, tmax)
    matched = np.zeros(most.shape)
    matched[boxes] = row[-1]
    return matched / most


def lcss_by_bits(first: Floats, second: Floats, tmax: int = TMAX, within: float = 1) -> Floats:
    """Bit-parallel LCSS: a row of the table is one word, and its matches are looked up by rank."""
    word, stretches = np.dtype(f"uint{tmax}"), count_of(second, tmax)
    matches = np.zeros((count_of(first, tmax) * tmax, stretches), word)
    matches[: len(first)] = ~word.type(0)
    for ours, theirs in zip(first.T, second.T, strict=True):
        order = np.argsort(theirs)
        below = np.zeros((len(order) + 1, stretches), word)
        below[np.arange(len(order)) + 1, order // tmax] = word.type(1) << (order % tmax).astype(
            word
        )
        below = below.cumsum(0, word)
        low = np.searchsorted(theirs[order], ours - within)
        high = np.searchsorted(theirs[order], ours + within, "right")
        matches[: len(first)] &= below[high] ^ below[low]
    unmatched = ~np.zeros((len(matches) // tmax, stretches), word)
    for line in matches.reshape(-1, tmax, stretches).swapaxes(0, 1):
        found = unmatched & line
        unmatched = (unmatched + found) | (unmatched - found)
    return np.bitwise_count(~unmatched) / most_matches(first, second, 1, tmax)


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
        jobs += [partial(exact, *pair, tmax) for exact in (lcss_by_bits, lcss_by_table)]
        assert np.abs(jobs[1]() - jobs[2]()).mean() < 1e-3
        exact = np.array([lcss_by_bits(*pair, tmax, within) for within in TOLERANCES])
        errors.append((jobs[0]() - exact)[:, *candidate_boxes(*pair, tmax)])
        seconds += [_quickest(job) for job in jobs]
    error = np.hstack(errors)
    return {
        "mean_error": float(np.abs(error[0]).mean()),
        "bias": float(error[0].mean()),
        "worst_error": float(np.abs(error[0]).max()),
        "mean_error_at_best_tolerance": float(np.abs(error).mean(1).min()),
        "times_faster_than_bit_parallel": float(seconds[1] / seconds[0]),
        "times_faster_than_table": float(seconds[2] / seconds[0]),
    }


def _ranking(videos: list[tuple[str, Series]], rate: Callable[..., Floats]) -> dict[str, object]:
    scores = defaultdict(list)
    for (first, ours), (second, theirs) in combinations(videos, 2):
        name = first if first == second else "unrelated"
        scores[name].append(Styles(ours, theirs, rate).style().overall)
    medians = {name: [len(each), float(np.median(each))] for name, each in scores.items()}
    unrelated = np.array(scores.pop("unrelated"))
    related = np.concatenate(list(scores.values()))
    auc = float(np.mean(np.sign(related[:, None] - unrelated)) / 2 + 0.5)
    return {"auc": auc, "pairs_and_median": medians}


def measure(media: Path, work: Path) -> dict[str, object]:
    sources = productions(media, tuning=True) | productions(media, tuning=False)
    longest = sorted(sources.items(), key=lambda each: -sum(piece.seconds for piece in each[1]))
    videos = [
        (name, episode)
        for name, pieces in longest[:PRODUCTIONS]
        for piece in pieces[:TAKES]
        for episode in _episodes(_series(piece.path))
    ]
    cover, exact = _ranking(videos, cover_rates), _ranking(videos, lcss_by_bits)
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
