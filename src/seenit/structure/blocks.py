"""The blocks on the diagonal of a recording's self-similarity matrix.

The mean of any rectangle of that matrix is the product of two sums of descriptors, so blocks are
found from running sums, and the matrix is never built.
"""

import heapq
from collections.abc import Callable
from functools import partial
from itertools import pairwise, takewhile

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.structure.timeline import LONGEST_STEP, Timeline

LONGEST_UNIT = 10.0
"""Seconds. A longer scene is cut into units, in case it fades into the next programme."""
COHESION = 0.05, 0.7
"""How alike the shots of one programme are, from a film's to those of a single set."""
LOPSIDED = 2.0
"""A long shot or a dialogue is a tight block within a loose one, and is judged by the loose one."""
HIGHEST_FLOOR = 0.15
"""What a channel's logo or a house style may add to the likeness of any two moments."""
PIECES_COMPARED, MANY_PIECES = 256, 40
SAME_PROGRAMME = 0.4
"""Two blocks are one if they are this alike, as a share of how alike each is within."""
DOUBT = 0.1
"""How far one pair of shots may be off. Blocks of few shots get the benefit of that."""
RESUMED = 0.8
LONGEST_BREAK, BREAK_SHARE = 360.0, 0.4
MOST_IN_A_BREAK = 4
CARD = 0.015
BELONGS = 0.05
"""A shot that is this like a block, on average, is taken to be part of it."""
PIECE = 0.7
"""Of the shortest programme: the mean length of the pieces that blocks are put together from."""

Block = tuple[int, int]
"""Its first unit, and the one after its last."""


def shortest_for(duration: float) -> float:
    """An evening's programmes last minutes at least; a reel of clips has shorter ones."""
    return float(np.clip(duration / 40, 20, 300))


class _Units:
    """Scenes, each as one descriptor with a weight."""

    def __init__(self, timeline: Timeline, duration: float) -> None:
        frames = timeline.frames
        parts = (frames.times - timeline.scene_spans[:, 0]) // LONGEST_UNIT
        changes = np.diff(timeline.scenes, prepend=-1) | (np.diff(parts, prepend=0) != 0)
        self.rows = np.flatnonzero(changes)
        counts = np.diff(self.rows, append=len(frames))
        self.times = np.concatenate([[0], frames.times[self.rows[1:]], [duration]])
        # A shot that lasts four times as long doesn't say four times as much.
        weights = np.sqrt(counts)
        vectors = np.add.reduceat(frames.vectors, self.rows) * (weights / counts)[:, None]

        def running(values: Floats) -> Floats:
            return np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)

        self._sums, self._weights = running(vectors), running(weights)
        self._own = running(np.column_stack([(vectors**2).sum(1), weights**2]))
        self.floor = 0.0
        pauses = np.diff(frames.times, prepend=0)[self.rows] > LONGEST_STEP
        cards = (timeline.restlessness[self.rows] < CARD) & (counts > 3)
        ended = np.append(False, cards[:-1] & ~cards[1:]) & (parts[self.rows] == 0)
        self.stops = 2 * pauses + ended
        """How much each unit's start looks like a break: after black, or after a still card."""

    def find_floor(self, edges: list[int]) -> None:
        """How alike this recording's unrelated stretches are: the lower quartile of its pieces."""
        step = 1 + len(edges) // PIECES_COMPARED
        totals, weights = self.total(np.array(edges[:-1:step]), np.array(edges[1::step]))
        means = totals / weights[:, None]
        if len(pairs := (means @ means.T)[np.triu_indices(len(means), 1)]):
            # Few pieces may well be one programme, whose likeness is no floor.
            trust = min(1, len(edges) / MANY_PIECES) ** 2
            self.floor = trust * float(np.clip(np.quantile(pairs, 0.25), 0, HIGHEST_FLOOR))

    def seconds(self, block: Block) -> float:
        return float(self.times[block[1]] - self.times[block[0]])

    def total(self, start: Ints | int, end: Ints | int) -> tuple[Floats, Floats]:
        return self._sums[end] - self._sums[start], self._weights[end] - self._weights[start]

    def cohesion(self, block: Block) -> float:
        """The block's mean, without its own diagonal."""
        total, weight = self.total(*block)
        squares, own_weight = self._own[block[1]] - self._own[block[0]]
        mean = (total @ total - squares + 1e-3) / (weight**2 - own_weight + 1e-3)
        return float(np.clip(mean - self.floor, *COHESION))

    def likeness(self, first: Block, second: Block) -> float:
        (ours, our_weight), (theirs, their_weight) = self.total(*first), self.total(*second)
        across = ours @ theirs / (our_weight * their_weight) - self.floor
        across += DOUBT / np.sqrt((first[1] - first[0]) * (second[1] - second[0]))
        loose, tight = sorted([self.cohesion(first), self.cohesion(second)])
        return float(across / min(np.sqrt(loose * tight), LOPSIDED * loose))

    def is_stray(self, block: Block, unit: int) -> bool:
        (total, weight), (own, own_weight) = self.total(*block), self.total(unit, unit + 1)
        return bool(
            (total - own) @ own / ((weight - own_weight) * own_weight) - self.floor < BELONGS
        )

    def scatter(self, first: Block, second: Block) -> float:
        """What joining two blocks adds to the spread around their means: Ward's criterion."""
        (ours, our_weight), (theirs, their_weight) = self.total(*first), self.total(*second)
        apart = ours / our_weight - theirs / their_weight
        return float(apart @ apart * our_weight * their_weight / (our_weight + their_weight))


def _joined(
    edges: list[int], cost: Callable[[Block, Block], float], limit: float, fewest: int = 1
) -> list[int]:
    """Join the cheapest neighbours, while that costs less than `limit`."""
    after, before = dict(pairwise(edges)), {end: start for start, end in pairwise(edges)}
    queue: list[tuple[float, int, int, int]] = []

    def offer(edge: int) -> None:
        if edge in before and edge in after:
            start, end = before[edge], after[edge]
            heapq.heappush(queue, (cost((start, edge), (edge, end)), start, edge, end))

    for edge in edges:
        offer(edge)
    while queue and queue[0][0] < limit and len(after) > fewest:
        _, start, edge, end = heapq.heappop(queue)
        if after.get(start) == edge and after.get(edge) == end:
            del after[edge], before[edge]
            after[start], before[end] = end, start
            offer(start)
            offer(end)
    return [edges[0], *sorted(after.values())]


def _across_breaks(units: _Units, edges: list[int]) -> list[int]:
    """A programme that resumes after a short while, as after commercials, is one programme."""
    blocks, number = list(pairwise(edges)), 0
    while number < len(blocks):
        first = blocks[number]
        for skipped, second in enumerate(blocks[number + 2 :][:MOST_IN_A_BREAK], 1):
            longest = min(LONGEST_BREAK, BREAK_SHARE * sum(map(units.seconds, (first, second))))
            if (
                units.seconds((first[1], second[0])) < longest
                and units.likeness(first, second) > RESUMED
            ):
                blocks[number : number + skipped + 2] = [(first[0], second[1])]
                break
        else:
            number += 1
    return [0, *(end for _, end in blocks)]


def _adjusted(units: _Units, edges: list[int], reach: float) -> list[int]:
    """Move each edge to where the units on either side best fit their own block."""
    edges = list(edges)
    for number in range(1, len(edges) - 1):
        start, edge, end = edges[number - 1 : number + 2]
        first, last = np.searchsorted(units.times, units.times[edge] + np.array([-reach, reach]))
        places = np.arange(max(first, start + 1), min(last + 1, end))
        sides = units.total(start, places), units.total(places, end)
        fits = sum((total**2).sum(1) / weight for total, weight in sides)
        edges[number] = int(places[np.argmax(fits)])
    return edges


def _to_stops(units: _Units, edges: list[int], reach: float) -> list[int]:
    """Titles and credits are like neither programme. Among such shots, an edge goes to a stop."""
    edges = list(edges)
    for number in range(1, len(edges) - 1):
        start, edge, end = edges[number - 1 : number + 2]
        first, last = np.searchsorted(units.times, units.times[edge] + np.array([-reach, reach]))
        places = [edge]
        for block, side in [
            ((start, edge), range(edge - 1, max(first - 1, start), -1)),
            ((edge, end), range(edge, min(last, end - 1))),
        ]:
            for unit in takewhile(partial(units.is_stray, block), side):
                places.append(unit + (unit >= edge))
        edges[number] = max(places, key=lambda place: (units.stops[place], -abs(place - edge)))
    return edges


def find_blocks(timeline: Timeline, duration: float, shortest: float) -> Ints:
    """The row of the first frame of each block but the first."""
    if not len(timeline.frames):
        return np.empty(0, int)
    units = _Units(timeline, duration)

    def unlikeness(first: Block, second: Block) -> float:
        return -units.likeness(first, second)

    def if_short(first: Block, second: Block) -> float:
        short = min(map(units.seconds, (first, second))) < shortest
        return unlikeness(first, second) if short else np.inf

    edges = list(range(len(units.rows) + 1))
    edges = _joined(edges, units.scatter, np.inf, round(duration / (PIECE * shortest)))
    units.find_floor(edges)
    for _ in range(2):
        edges = _across_breaks(units, _joined(edges, unlikeness, -SAME_PROGRAMME))
        edges = _joined(_adjusted(units, edges, shortest), if_short, np.inf)
    return units.rows[_to_stops(units, edges, shortest)[1:-1]]
