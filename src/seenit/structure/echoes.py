"""Lines in the self-similarity matrix, followed from hits of the index. No matrix is ever built.

A repeat is a thin line: each frame is more like its partner than like the partner's neighbours.
A static shot or a presenter's set is a block, in which any offset fits as well as another.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seenit.arrays import Floats, Ints, Mask
from seenit.structure.earlier import earlier_neighbours
from seenit.structure.timeline import LONGEST_STEP, Timeline, cosines
from seenit.workers import report

SEED_CHANGE, SEED_SECONDS = 0.25, 1.5
INDEX_CHANGE, INDEX_SECONDS = 0.02, 2.0
LEAST_STRENGTH = 0.2
NOISE = 0.004
"""The distance that compression alone puts between two descriptors."""
ON_LINE, BESIDE = (-1, 0), (-4, -3, 2, 3)
STILL, SAME_STILL = 0.015, 0.08
"""A scene is still if it changes less from sample to sample, and the same if it is this near."""
TOLL = 0.1
"""Taken from each frame's merit, so that a line through a block soon ends."""
MISS, STILL_GAIN, GIVE_UP = -1.0, 0.15, 5.0
LEAST_GAIN = 0.5
CONCLUSIVE = 5.0
"""A total merit that chance hardly reaches."""
WINDOW = np.arange(-3, 4)
HITS_AT_ONCE = 1024
STRIDE = 48
CLEARLY_NEARER = 0.4
SAME_LINE = 0.4
JUMP = 2.5
"""A change this many times the usual one in its scene is a jump cut."""


@dataclass(frozen=True)
class Echo:
    """Frames that seem to have aired `offset` seconds before. Times are the timeline's."""

    offset: float
    times: Floats
    partners: Floats
    strengths: Floats
    merits: Floats
    """How sharply each frame picks out its partner: the log of a ratio of distances."""
    scenes: Ints
    still: bool
    """Most of it is stills that begin and end together."""


class Fit(NamedTuple):
    partners: Ints
    distances: Floats
    merits: Floats
    gains: Floats
    stills: Mask


def _fit(timeline: Timeline, rows: Ints, offsets: Floats | float) -> Fit:
    frames = timeline.frames
    ours, wanted = frames.vectors[rows], frames.times[rows] - offsets
    after = np.searchsorted(frames.times, wanted)

    def nearest(steps: tuple[int, ...], reach: float) -> tuple[Ints, Floats]:
        others = np.add.outer(steps, after).clip(0, len(frames) - 1)
        distances = 1 - np.array([cosines(ours, frames.vectors[each]) for each in others])
        distances[(np.abs(frames.times[others] - wanted) > reach) | (others == rows)] = 1
        return others[distances.argmin(0), np.arange(len(rows))], distances.min(0).clip(0)

    partners, on = nearest(ON_LINE, LONGEST_STEP)
    merits = np.log((nearest(BESIDE, np.inf)[1] + NOISE) / (on + NOISE)).clip(-1, 1.5)
    gains = merits - TOLL
    # A still has no line, but it repeats if it comes and goes at the same moments.
    lags = timeline.scene_spans[rows] - timeline.scene_spans[partners]
    framed = (np.abs(lags.T - offsets) < LONGEST_STEP).all(0)
    still = np.maximum(timeline.restlessness[rows], timeline.restlessness[partners]) < STILL
    stills = framed & still & (on < SAME_STILL)
    gains[stills & (gains < STILL_GAIN)] = STILL_GAIN
    gains[1 - on - frames.bias[rows] < LEAST_STRENGTH] = MISS
    return Fit(partners, on, merits, gains, stills)


def _hits(timeline: Timeline, least_lag: float) -> tuple[Ints, Floats, Floats]:
    """The row, offset and distance of each hit that its neighbours bear out."""
    frames, seeds = timeline.frames, timeline.thinned(SEED_CHANGE, SEED_SECONDS)
    indexed = timeline.thinned(INDEX_CHANGE, INDEX_SECONDS)
    found, similarities = earlier_neighbours(timeline, seeds, indexed, least_lag)
    strong = similarities - frames.bias[seeds, None] > LEAST_STRENGTH
    rows, partners = seeds[np.nonzero(strong)[0]], found[strong]
    distances = (1 - similarities[strong]).clip(0)
    offsets = frames.times[rows] - frames.times[partners]
    # In a still or a loop, many frames are equally near. The offset of the cuts is tried first.
    lags = timeline.scene_spans[rows] - timeline.scene_spans[partners]
    framed = (np.ptp(lags, axis=1) < 2 * LONGEST_STEP) & (lags.min(1) > least_lag)
    # A picture that comes back for other lengths of time is a set, so its cuts prove nothing.
    elsewhere = timeline.scenes[rows] != timeline.scenes[partners]
    sets = timeline.scenes[rows[elsewhere & ~framed & (distances < SAME_STILL)]]
    framed &= np.abs(lags.mean(1) - offsets) > SAME_LINE
    rows, distances = (np.append(each[framed], each) for each in (rows, distances))
    order = np.argsort(rows, kind="stable")
    rows, offsets, distances = (
        rows[order],
        np.append(lags[framed].mean(1), offsets)[order],
        distances[order],
    )
    borne_out, on_set = np.zeros(len(rows), bool), np.isin(timeline.scenes[rows], sets)
    for start in range(0, len(rows), HITS_AT_ONCE):
        report(0.5)
        part = slice(start, start + HITS_AT_ONCE)
        around = (rows[part, None] + WINDOW).clip(0, len(frames) - 1)
        fit = _fit(timeline, around.ravel(), offsets[part].repeat(len(WINDOW)))
        doubted = fit.stills & on_set[part].repeat(len(WINDOW))
        gains = np.where(doubted, fit.merits - TOLL, fit.gains).reshape(around.shape)
        # The seed itself was chosen for fitting well, so it has no vote.
        borne_out[part] = gains[:, WINDOW != 0].sum(1) > 0
    return rows[borne_out], offsets[borne_out], distances[borne_out]


def _reach(timeline: Timeline, row: int, offset: float, limit: int) -> int:
    """The row towards `limit` up to which the line gains most, giving up once it has lost much."""
    direction = 1 if limit > row else -1
    best, peak, total = row, 0.0, 0.0
    for start in range(row + direction, limit + direction, direction * STRIDE):
        rows = start + direction * np.arange(min(STRIDE, abs(limit - start) + 1))
        totals = total + _fit(timeline, rows, offset).gains.cumsum()
        lost = np.maximum.accumulate(np.maximum(totals, peak)) - totals > GIVE_UP
        totals = totals[: lost.argmax() + 1] if lost.any() else totals
        if totals.max() > peak:
            best, peak = int(rows[totals.argmax()]), totals.max()
        if lost.any():
            break
        total = totals[-1]
    return best


def _follow(timeline: Timeline, row: int, offset: float) -> Ints:
    """The rows of a line, which stays within one recording on each side."""
    times = timeline.frames.times
    ours, theirs = timeline.recording(times[row] - np.array([0, offset]))
    bounds = np.array([timeline.starts[[ours, ours + 1]], timeline.starts[[theirs, theirs + 1]]])
    bounds[1] += offset
    first, after = np.searchsorted(times, np.array([bounds[:, 0].max(), bounds[:, 1].min()]) - 2)
    ends = [
        _reach(timeline, row, offset, limit) for limit in (min(first, row), max(after - 1, row))
    ]
    return np.arange(ends[0], ends[1] + 1)


def _to_cuts(timeline: Timeline, rows: Ints, offset: float) -> Ints:
    """A line that fades out where little moves goes on to a cut that both sides have."""
    ends = rows[[0, -1]]
    partners, sides = _fit(timeline, ends, offset).partners, [0, 1]
    cuts = timeline.scene_spans[ends, sides]
    shared = np.abs(cuts - timeline.scene_spans[partners, sides] - offset) < LONGEST_STEP
    first, last = np.where(shared, np.searchsorted(timeline.frames.times, cuts), ends)
    return np.arange(first, last + 1)


def _is_loop(timeline: Timeline, first: int, partner: int) -> bool:
    """Whether a line sets in with no cut, in the scene that it repeats: an animated background."""
    jump = 1 - timeline.steps[max(0, first - 1) : first + 2].min()
    smooth = jump < JUMP * timeline.restlessness[first] + NOISE
    return bool(smooth and timeline.scenes[first] == timeline.scenes[partner])


def find_echoes(timeline: Timeline, shortest: float) -> list[Echo]:
    """Stretches that may be repeats of `shortest` seconds or more, each of an earlier stretch."""
    frames, echoes = timeline.frames, []
    if len(frames) < 2:
        return []
    explained, looping = np.full(len(frames), np.inf), np.zeros(len(frames), bool)
    hits = _hits(timeline, max(shortest - 1, 1))
    for row, offset, distance in zip(*(column.tolist() for column in hits), strict=True):
        if distance + NOISE > CLEARLY_NEARER * (explained[row] + NOISE):
            continue
        if looping[row] and frames.times[row] - offset > timeline.scene_spans[row, 0] - SAME_LINE:
            continue
        report(0.5 + row / len(frames) / 2)
        rows = _follow(timeline, row, offset)
        fit = _fit(timeline, rows, offset)
        if fit.gains.sum() < LEAST_GAIN:
            continue
        if _is_loop(timeline, rows[0], fit.partners[0]):
            looping[rows] = True
            continue
        if fit.merits.sum() > CONCLUSIVE:
            rows = _to_cuts(timeline, rows, offset)
            fit = _fit(timeline, rows, offset)
        elif np.ptp(frames.times[rows]) < max(shortest - 2 * LONGEST_STEP, shortest / 3):
            continue
        explained[rows] = np.minimum(explained[rows], fit.distances)
        strengths = 1 - fit.distances - frames.bias[rows]
        columns = (
            frames.times[rows],
            frames.times[fit.partners],
            strengths,
            fit.merits,
            timeline.scenes[rows],
        )
        times, partners, strengths, merits, scenes = (
            each[strengths > LEAST_STRENGTH] for each in columns
        )
        echoes.append(
            Echo(offset, times, partners, strengths, merits, scenes, fit.stills.mean() > 0.5)
        )
    return echoes
