"""For each of some frames, the most alike among those that came before it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.structure.timeline import Timeline
from seenit.workers import report

NEIGHBOURS = 12
PLACES = 3
APART = 4.0
"""Seconds within which two neighbours are the same place."""
BLOCK = 512
EXACT_UP_TO = 16_384
PROBES = 4
TRAINING_A_LIST = 40


def _index(vectors: Floats, rows: Ints) -> Any:
    import faiss

    if len(rows) <= EXACT_UP_TO:
        return faiss.IndexFlatIP(vectors.shape[1])
    lists = round(2 * math.sqrt(len(rows)))
    index: Any = faiss.index_factory(
        vectors.shape[1], f"IVF{lists},SQfp16", faiss.METRIC_INNER_PRODUCT
    )
    index.cp.niter, index.cp.min_points_per_centroid, index.nprobe = 6, 1, PROBES
    index.train(vectors[rows[:: max(1, len(rows) // (lists * TRAINING_A_LIST))]])
    return index


def _places(times: Floats, rows: Ints, similarities: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Each line's best, then its best somewhere else, and so on."""
    lines = np.arange(len(rows))
    for _ in range(PLACES):
        best = similarities.argmax(1)
        chosen = rows[lines, best]
        yield chosen, similarities[lines, best]
        similarities = np.where(np.abs(times[rows] - times[chosen, None]) < APART, -1, similarities)


def earlier_neighbours(
    timeline: Timeline, seeds: Ints, indexed: Ints, least_lag: float
) -> tuple[Ints, Floats]:
    """Rows and similarities [seeds, PLACES], best first; -1 is the similarity where there is none.

    The index is filled as time goes by. Were later frames in it, the second airing of a spot that
    is on all day would find those, and not the first.
    """
    times, vectors = timeline.frames.times, timeline.frames.vectors
    index, held = _index(vectors, indexed), 0
    found, likeness = np.zeros((len(seeds), PLACES), int), np.full((len(seeds), PLACES), -1.0)
    for start in range(0, len(seeds), BLOCK):
        report(start / len(seeds) / 2)
        block = slice(start, start + BLOCK)
        queries, latest = vectors[seeds[block]], times[seeds[block]] - least_lag
        before, until = np.searchsorted(times[indexed], latest[[0, -1]])
        index.add(vectors[indexed[held:before]])
        held, recent = before, indexed[before:until]
        similarities, numbers = index.search(queries, NEIGHBOURS)
        close = np.where(times[recent] < latest[:, None], queries @ vectors[recent].T, -1)
        rows = np.hstack([indexed[numbers], np.broadcast_to(recent, close.shape)])
        similarities = np.hstack([np.where(numbers < 0, -1, similarities), close])
        for place, chosen in enumerate(_places(times, rows, similarities)):
            found[block, place], likeness[block, place] = chosen
    return found, likeness
