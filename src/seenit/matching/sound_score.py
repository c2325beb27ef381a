"""How sure a stretch of matching peaks makes it that two sounds are one recording."""

import math

import numpy as np

from seenit.matching.finding import Finding
from seenit.matching.sound_lines import Line, Trace
from seenit.soundprint import OCTAVE, Soundprint, hertz, spread
from seenit.types import Segment

LEAST_EVIDENCE = 20.0
"""Unrelated music reaches this now and then, and seldom goes much further."""
LEAST_SCORE = 0.3
LOUD = 44
"""Levels under the loudest peak."""
DOUBTFUL_END = 4.0
"""Seconds."""
CHANGED = 0.015
"""A smaller change of speed or pitch may be an error of measurement."""


def finding_of(key: int, run: Trace, tracks: dict[int, Soundprint]) -> Finding | None:
    """The finding for a stretch, unless it is too weak to list. `tracks` are the query's."""
    if run.total < LEAST_EVIDENCE:
        return None
    line = run.line()
    kept, needed = _share_kept(run), _share_needed(run, line, tracks[int(run.query_tracks[0])])
    # A few notes in common give many peaks at once, so a short stretch needs more evidence.
    evidence = run.total * min(1.0, np.ptp(run.times[run.evidence > 0]) / 6)
    beyond_chance = np.interp(evidence, (10, LEAST_EVIDENCE, 28, 42, 300), (0, 0.4, 0.7, 0.9, 1))
    beyond_beeps = np.interp(_variety(run), (3, 4, 5, 7, 14), (0, LEAST_SCORE, 0.7, 0.9, 1))
    beyond_covers = np.interp(kept - needed, (-0.45, -0.2, 0, 0.3), (0.5, 0.7, 0.9, 1))
    score = float(min(beyond_chance, beyond_beeps, beyond_covers, 0.99))
    if score < LEAST_SCORE:
        return None

    notes = [f"{kept:.0%} of the reference's strongest sounds are heard"]
    if abs((pitch := 2 ** (line.shift / OCTAVE)) - 1) > CHANGED:
        notes.append(f"the pitch is {abs(pitch - 1):.0%} {'higher' if pitch > 1 else 'lower'}")
    if beyond_covers < 0.9:
        notes.append("the sound is buried in other sound, or is another version of the piece")
    if beyond_beeps < 0.9:
        notes.append("the sound is too short or plain to be sure of")
    start, end = _ends(run)
    ref_start, ref_end = (max(0.0, line.ref_time(time)) for time in (start, end))
    segment = Segment(start, end, ref_start, ref_end, line.speed, evidence=("sound",))
    return Finding(key, segment, score, tuple(notes))


def _ends(run: Trace) -> tuple[float, float]:
    """Music next to a copy agrees a little by chance, so an end has to be like the rest."""
    totals = np.append(0, np.cumsum(run.evidence - run.evidence.mean() / 3))
    reach = min(DOUBTFUL_END, float(np.ptp(run.times)) / 2)
    head, tail = run.times.searchsorted((run.times[0] + reach, run.times[-1] - reach))
    first, last = totals[: head + 1].argmin(), tail + totals[tail + 1 :].argmax()
    return max(0.0, float(run.times[first])), max(0.0, float(run.times[last]))


def _share_kept(run: Trace) -> float:
    """Noise spares the strongest peaks, and a filter spares most of all the peaks."""
    strongest = run.heard[run.survival >= min(0.5, run.survival.max())]
    return float(max(strongest.mean(), run.heard.mean()))


def _share_needed(run: Trace, line: Line, query: Soundprint) -> float:
    """How many peaks have to be kept to rule out another arrangement on the same instruments.

    That keeps many too, but it times them loosely, often has another tempo, and leaves notes out.
    """
    jitter = np.median(np.abs(run.delays[run.heard]))
    is_retimed = abs(math.log(line.speed) - math.log(2) * line.shift / OCTAVE) > CHANGED
    if is_retimed:
        return float(np.interp(jitter, (0.005, 0.010), (0.55, 0.76)))
    left_out = _share_left_out(run, line, query)
    return float(np.interp(left_out, (0.04, 0.08, 0.35, 0.6), (0.45, 0.7, 0.7, 0.95)))


def _share_left_out(run: Trace, line: Line, query: Soundprint) -> float:
    """The share of strong peaks that are missing where the query has nothing to drown them."""
    run = run[:: 1 + len(run) // 1000]
    is_strong = run.survival > 0.4
    heard, missed = run[run.heard & (run.survival > 0.3)], run[~run.heard & is_strong]
    if not len(heard):
        return 1.0
    # An equaliser's gain at a missing peak is that of the peaks heard near its pitch.
    weights = np.exp(-np.abs(missed.pitches[:, None] - heard.pitches) / (OCTAVE / 7))
    expected = missed.levels + weights @ heard.gains / weights.sum(axis=1)
    firsts, lasts = query.times.searchsorted((missed.times - 0.25, missed.times + 0.25))
    rows, near = spread(firsts, lasts - firsts)
    theirs = hertz(query.pitches[near])
    is_close = np.abs(theirs - hertz(missed.pitches[rows] + line.shift)) < 35 + 0.05 * theirs
    drowned = np.unique(rows[is_close & (query.levels[near] >= expected[rows] - 8)])
    return (len(missed) - len(drowned)) / max(1, int(is_strong.sum()))


def _variety(run: Trace) -> int:
    """How many moments in a few seconds bring a new loud pitch. A beep or an alarm has few."""
    good, most = run[run.evidence > 0], 0
    for start in np.arange(good.times[0], max(good.times[-1] - 4, good.times[0] + 1), 4):
        part = good.between(start, start + 10)
        # Every beep has a skirt of faint peaks, which differ from one beep to the next.
        part = part[part.levels >= int(part.levels.max(initial=0)) - LOUD]
        is_known = np.abs(part.pitches[:, None] - part.pitches) < OCTAVE / 18
        is_new = ~np.tril(is_known, -1).any(axis=1)
        most = max(most, len(np.unique((part.times[is_new] - start + 0.1) // 0.25)))
    return most
