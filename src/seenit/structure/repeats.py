"""From "this stretch aired before" to groups of airings.

Every stretch is traced back to its first airing. There, the ends of all later airings say where
one spot stops and the next begins, so spots that were ever apart get groups of their own.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter
from statistics import median

from seenit.types import Span

SHORTEST = 4.0
"""Seconds. Anything briefer is more often a transition or a quotation than a spot."""
SLIVER = 1.0
"""Ends that are closer than this are the same end."""
SAME_OFFSET = 0.6
LONGEST_HOLE = 3.0
_START, _END = attrgetter("start"), attrgetter("end")


@dataclass(frozen=True)
class Rerun:
    """A stretch that also aired `offset` seconds earlier."""

    start: float
    end: float
    offset: float

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def source(self) -> Span:
        return Span(self.start - self.offset, self.end - self.offset)


def _joined(reruns: Iterable[Rerun]) -> list[Rerun]:
    """One for a stretch that was found in pieces."""
    joined: list[Rerun] = []
    for rerun in sorted(reruns, key=_START):
        last = joined[-1] if joined else None
        if (
            last
            and abs(rerun.offset - last.offset) < SAME_OFFSET
            and rerun.start - last.end < LONGEST_HOLE
        ):
            offset = max(last, rerun, key=attrgetter("length")).offset
            joined[-1] = Rerun(last.start, max(last.end, rerun.end), offset)
        else:
            joined.append(rerun)
    return joined


def _parts(span: Span, placed: list[Rerun]) -> Iterator[tuple[Span, Rerun | None]]:
    """The span, cut where the disjoint reruns in `placed` begin and end."""
    at, number = span.start, bisect_left(placed, span.start, key=_END)
    while number < len(placed) and (rerun := placed[number]).start < span.end:
        yield Span(at, max(at, rerun.start)), None
        yield Span(max(at, rerun.start), at := min(span.end, rerun.end)), rerun
        number += 1
    yield Span(at, span.end), None


def _disjoint(reruns: Iterable[Rerun]) -> list[Rerun]:
    """Where two explain the same stretch, the longer has it."""
    placed: list[Rerun] = []
    for rerun in sorted(reruns, key=lambda rerun: -rerun.length):
        for part, taken in list(_parts(Span(rerun.start, rerun.end), placed)):
            if not taken and part.length >= SLIVER:
                insort(placed, Rerun(part.start, part.end, rerun.offset), key=_START)
    return placed


def _to_first_airings(reruns: list[Rerun]) -> list[Rerun]:
    traced: list[Rerun] = []
    for rerun in reruns:
        start = rerun.start
        # A spot that airs several times in a row is one line, which runs over its own source.
        while rerun.end - start >= SLIVER:
            piece = replace(rerun, start=start, end=min(rerun.end, start + rerun.offset))
            parts = list(_parts(piece.source, traced))
            longest = max(part.length for part, _ in parts)
            parts = [each for each in parts if each[0].length >= min(SLIVER, longest)]
            for part, earlier in parts:
                begins = piece.start if part is parts[0][0] else part.start + piece.offset
                ends = piece.end if part is parts[-1][0] else part.end + piece.offset
                traced.append(
                    Rerun(begins, ends, piece.offset + (earlier.offset if earlier else 0))
                )
            start = piece.end
    return _joined(traced)


def _sharing_sources(reruns: list[Rerun]) -> list[list[Rerun]]:
    families: list[list[Rerun]] = []
    reached = 0.0
    for rerun in sorted(reruns, key=attrgetter("source")):
        if not families or rerun.source.start > reached - SLIVER:
            families.append([])
        families[-1].append(rerun)
        reached = max(reached, rerun.source.end)
    return families


def _boundaries(family: list[Rerun]) -> list[Span]:
    """In the first airing: where one piece ends and where the next starts, by consensus."""
    clusters: list[list[tuple[float, bool]]] = []
    edges = [(each.source.start, True) for each in family]
    for edge in sorted(edges + [(each.source.end, False) for each in family]):
        if not clusters or edge[0] - clusters[-1][0][0] > SLIVER:
            clusters.append([])
        clusters[-1].append(edge)
    boundaries = []
    for cluster in clusters:
        starts = [time for time, is_start in cluster if is_start]
        ends = [time for time, is_start in cluster if not is_start]
        boundaries.append(Span(median(ends or starts), median(starts or ends)))
    return boundaries


def _spots(family: list[Rerun], shortest: float) -> Iterator[tuple[Span, set[Rerun]]]:
    """Each stretch of a first airing that has reruns of its own."""
    pieces = []
    for before, after in pairwise(_boundaries(family)):
        span = Span(before.end, after.start)
        pieces.append(
            (span, {each for each in family if each.source.overlap(span) > span.length / 2})
        )
    while pieces:
        number = max(range(len(pieces)), key=lambda number: pieces[number][0].length)
        span, reruns = pieces.pop(number)
        # A scrap at either end belongs to the spot if most airings have it: the rest were cut off.
        for step in 0, -1:
            while reruns and 0 <= number + step < len(pieces):
                scrap, having = pieces[number + step]
                common = 2 * (len(having & reruns) + 1) > len(reruns) + 1
                if scrap.overlap(span) < -SLIVER or scrap.length >= shortest or not common:
                    break
                span = Span(min(span.start, scrap.start), max(span.end, scrap.end))
                number += step
                del pieces[number]
        if reruns and span.length >= shortest:
            yield span, reruns


def _airing(spot: Span, rerun: Rerun) -> Span:
    """An airing that was cut off keeps its own end."""
    start, end = spot.start + rerun.offset, spot.end + rerun.offset
    return Span(
        rerun.start if rerun.start > start + SLIVER else start,
        rerun.end if rerun.end < end - SLIVER else end,
    )


def group_airings(reruns: Iterable[Rerun], shortest: float = SHORTEST) -> list[list[Span]]:
    """Each group's airings in order, and the groups in the order of their first."""
    least = shortest - 0.25
    whole = [
        each for each in _joined(reruns) if min(each.length, each.offset) >= max(least, SLIVER)
    ]
    return sorted(
        [spot, *sorted(_airing(spot, rerun) for rerun in airings)]
        for family in _sharing_sources(_to_first_airings(_disjoint(whole)))
        for spot, airings in _spots(family, least)
    )
