"""Find the stretches of a query's sound that are in the library."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from sqlite3 import Connection

import numpy as np

from seenit.matching.finding import Finding
from seenit.matching.sound_lines import Line, Trace, follow, settle
from seenit.matching.sound_score import LEAST_EVIDENCE, finding_of
from seenit.matching.sound_stretches import stretches
from seenit.matching.sound_votes import WINDOW, Guess, vote
from seenit.soundprint import Soundprint
from seenit.store import sound as store

BATCH = 16 * WINDOW
"""Seconds of the query that are looked up at once."""
FAILURES = 3
"""Wrong guesses after which a window is given up, so that what matches nothing costs little."""
REPEATS = 6
"""How many places in one reference are tried for a window."""


def find_sound(connection: Connection, query: Soundprint) -> list[Finding]:
    """A finding for each stretch, best first. Those of one reference don't overlap in the query."""
    traces: dict[int, list[Trace]] = defaultdict(list)
    tracks = query.by_track()
    with store.snapshot(connection):
        for peaks in tracks.values():
            for guesses in _guesses(connection, peaks):
                _try(connection, peaks, guesses, traces)
    findings = (
        finding_of(key, run, tracks) for key, found in traces.items() for run in stretches(found)
    )
    return sorted((finding for finding in findings if finding), key=lambda found: -found.score)


def _guesses(connection: Connection, peaks: Soundprint) -> Iterator[list[Guess]]:
    """Each window's guesses, best first."""
    for start in peaks.starts(BATCH):
        shelves = store.lookup(connection, peaks, start, start + BATCH)
        guesses = [guess for hits in shelves for guess in vote(hits)]
        guesses.sort(key=lambda guess: (guess.window, -guess.votes))
        yield from (list(same) for _, same in groupby(guesses, lambda guess: guess.window))


def _try(
    connection: Connection, peaks: Soundprint, guesses: list[Guess], traces: dict[int, list[Trace]]
) -> None:
    """Add to `traces` the guesses that explain their window better than those already there."""
    tried: dict[tuple[int, int], list[float]] = defaultdict(list)
    # Following a rival line is cheap in a short query, where a slight lead may be all there is.
    needed_lead = 2 if peaks.times[-1] - peaks.times[0] < 4 * WINDOW else LEAST_EVIDENCE / 2
    failures, middle = 0, (guesses[0].window + 0.5) * WINDOW
    start, end = middle - WINDOW / 2 - 1, middle + WINDOW / 2 + 1
    for guess in guesses:
        hits = guess.shelf_hits[guess.rows]
        key, track, origin = store.locate(connection, hits.shelf, hits.places[0])
        speed, shift = float(hits.speeds.mean()), float(hits.shifts.mean())
        rough = Line.fitted(hits.times, hits.places - origin, speed, shift, trust=2.0)
        place, places = rough.ref_time(middle), tried[key, track]
        if len(places) >= REPEATS or any(abs(place - other) < 0.15 for other in places):
            continue
        places.append(place)
        reference = partial(store.load_stretch, connection, key, track)
        run = settle(peaks, reference, rough, start, end)
        if run is None or run.total < LEAST_EVIDENCE:
            failures += 1
            if failures == FAILURES:
                return
        elif _lead(run, traces[key]) > needed_lead:
            traces[key].append(follow(peaks, reference, run))
            # Every turn of an exact loop has the same votes, but only one carries a whole copy.
            if abs(run.line().offset) > 1 and len(traces[key]) <= 3:
                whole = settle(peaks, reference, replace(run.line(), offset=0), start, end)
                if whole and whole.total > 0.9 * run.total:
                    traces[key].insert(0, follow(peaks, reference, whole))


def _lead(run: Trace, known: list[Trace]) -> float:
    """The most evidence that any part of a run has over the known traces there."""
    edges = np.arange(run.times[0] - 0.1, run.times[-1] + 1.1)
    best = np.zeros(len(edges) - 1)
    for trace in known:
        if trace.times[0] < edges[-1] and trace.times[-1] > edges[0]:
            best = np.maximum(best, trace.evidence_within(edges))
    lead = np.append(0, np.cumsum(run.evidence_within(edges) - best))
    return float((lead - np.minimum.accumulate(lead)).max())
