"""Follow a copy from one verified frame to both of its ends, checking its motion on the way."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from statistics import fmean

import numpy as np

from seenit.arrays import Floats
from seenit.matching.align import EXTREME_SPEEDS, SPEEDS, Line, Points
from seenit.matching.canvas import Canvas, cosine
from seenit.matching.motion import Step, compare_change, without_camera
from seenit.matching.probing import FRAME_SECONDS, Freedom, Probe, Prober, closeness
from seenit.matching.stills import Tiles, compare_tiles
from seenit.picture.plainness import is_plain
from seenit.types import Segment, Span

LEAST_LIKENESS = 0.22
LEAST_AGREEMENT = 0.3
MISSES = 3
"""Previews in a row that may fail, for a flash or a passing sticker, before the copy has ended."""
SLACK, WIDEST_SLACK = 0.1, 0.6
"""Seconds either side of the line in which a preview's frame is looked for."""
PROOF = 4.5
"""Steps of agreeing motion after which the walk may leap over what the search vouches for."""
MOST_STEPS, MOST_FITTED = 60, 200
CUT, BEYOND = 0.45, 0.15
SHORTEST = 1.5
WELL = 0.85
"""The share of the anchor's likeness at which a preview needs no further search."""
GUESSES = [
    (SPEEDS, Freedom.FIXED, 1),
    (np.ones(1), Freedom.BENDING, 1.1),
    (SPEEDS, Freedom.SLIDING, 1.3),
    (EXTREME_SPEEDS, Freedom.FIXED, 1.15),
]
"""How a copy may go on from its anchor, the likeliest first, and by how much each has to win."""


@dataclass(frozen=True)
class Trace:
    segment: Segment
    likeness: float
    """The median over the frames compared."""
    agreement: float
    """The mean over the steps between them, weighted by how much moved."""
    exactness: float
    motion: float
    """The steps, each counted by how much moved."""
    tiles: Tiles
    """Of the anchor."""
    alone: bool
    """Only the anchor matched, although both files go on."""
    plain: bool
    travels: bool
    """Its frames had to be moved to fit."""
    peters_out: bool
    """It stops matching in the middle of one of the query's shots."""


def _step(canvas: Canvas, before: Probe, after: Probe) -> Step:
    if after.freedom is Freedom.FIXED:
        return compare_change(after.ref - before.ref, after.query - before.query)
    # Moved to fit, any film of the scene follows the reference's camera, so that proves nothing.
    shown = canvas.in_view(before.drift)
    ref, query, shown = without_camera(before.ref, after.ref, before.query, shown)
    shown *= canvas.in_view(after.drift)
    return compare_change((after.ref - ref) * shown, (after.query - query) * shown)


class Tracer:
    def __init__(self, prober: Prober, anchor: Probe, points: Points) -> None:
        self._prober, self._anchor, self._points = prober, anchor, points
        self._ref, self._query = prober.ref, prober.query
        # Of each accepted probe, by preview: time, certainty and likeness.
        self._kept = {anchor.number: (anchor.time, anchor.certainty, anchor.likeness)}
        self._steps: list[Step] = []
        self._refusals: list[Step] = []
        self._travels = self._peters_out = False
        self._bends, self._drifts = 0, [anchor.drift]
        self._line = self._first = self._first_line()

    def _guess(self, speeds: Floats, freedom: Freedom) -> tuple[float, float, float]:
        """The best speed for the previews next to the anchor, its merit, and how well they fit."""
        anchor, start = self._anchor, self._ref.times[self._anchor.number]
        total, peaks = 1e-6 * np.isclose(speeds, 1), []
        for number in self._ref.around(anchor.number, 1.3):
            if not 0 < abs(number - anchor.number) <= 2:
                continue
            times = anchor.time + (self._ref.times[number] - start) / speeds
            frames = self._query.between(times.min(), times.max())
            total += 0.06 * np.isclose(speeds, 1)
            if frames := frames[:: 1 if freedom is Freedom.FIXED else 2]:
                curve = self._prober.curve(number, frames, anchor.drift, freedom)
                likeness = np.array([probe.likeness for probe in curve])
                total += np.interp(times, [probe.time for probe in curve], closeness(likeness))
                peaks.append(likeness.max())
        return float(speeds[total.argmax()]), float(total.max()), fmean(peaks or [0])

    def _first_line(self) -> Line:
        anchor, best, most = self._anchor, 1.0, 0.0
        for speeds, freedom, margin in GUESSES:
            speed, merit, peak = self._guess(speeds, freedom)
            if merit > margin * most:
                best, most = speed, merit
            if peak > WELL * anchor.likeness and SPEEDS[0] < best < SPEEDS[-1]:
                break
        return Line(anchor.time, float(self._ref.times[anchor.number]), best)

    def _points_kept(self) -> tuple[Floats, Floats, Floats]:
        """Query times, reference times and weights, of an even selection if there are many."""
        numbers = list(self._kept)[:: -1 - len(self._kept) // MOST_FITTED]
        times, weights, _ = np.array([self._kept[number] for number in numbers]).T
        return times, self._ref.times[numbers], weights

    def _doubt(self, ref_time: float) -> float:
        """Seconds by which the line may be wrong at this moment."""
        return FRAME_SECONDS * self._line.doubt(ref_time, *self._points_kept()[1:])

    def _probe(self, number: int, before: Probe) -> Probe | None:
        """None where either file has ended."""
        if not self._ref.usable(number):
            return None
        time = self._line.to_query(self._ref.times[number])
        if not -SLACK <= time <= self._query.duration + SLACK / 2:
            return None
        slack = float(np.clip(1.5 * self._doubt(self._ref.times[number]), SLACK, WIDEST_SLACK))
        look = partial(self._prober.best, number, time, slack)
        probe = look(before.drift)
        if not probe or probe.blank:
            return probe
        if self._travels or probe.likeness < WELL * self._anchor.likeness:
            slid = look(before.drift, Freedom.SLIDING)
            if slid and self._gains(slid, probe, self._travels):
                self._travels, probe = True, slid
        bends = before.freedom is Freedom.BENDING
        if bends or probe.likeness < WELL * self._anchor.likeness:
            # One frame tells whether it is worth bending them all.
            bent = self._prober.best(number, time, 0, before.drift, Freedom.BENDING)
            if bent and not self._looks_alike(bent) and not self._looks_alike(probe):
                bent = self._prober.placed_afresh(number, time)
            if bent and self._gains(bent, probe, bends):
                return look(bent.drift, Freedom.BENDING)
        return probe

    def _gains(self, freer: Probe, probe: Probe, expected: bool) -> bool:
        gain, least = (0.01, 0.5) if expected else (0.15, 0.8)
        return freer.likeness > max(probe.likeness + gain, least * self._anchor.likeness, 0.4)

    def _looks_alike(self, probe: Probe) -> bool:
        return probe.likeness >= max(LEAST_LIKENESS, 0.4 * self._anchor.likeness)

    def _accept(self, probe: Probe, before: Probe) -> bool:
        if probe.blank:
            self._kept[probe.number] = (probe.time, 0.0, np.nan)
            return True
        if not self._looks_alike(probe):
            return False
        if not before.blank and self._looks_alike(before):
            step = _step(self._prober.canvas, before, probe)
            if step.weight > 0.5 and step.agreement < LEAST_AGREEMENT:
                self._refusals.append(step)
                return False
            self._steps.append(step)
            self._bends += probe.freedom is Freedom.BENDING
        self._drifts.append(probe.drift)
        self._kept[probe.number] = (probe.time, probe.certainty, probe.likeness)
        self._line = self._first.fitted(*self._points_kept())
        return True

    @property
    def _proof(self) -> float:
        return sum(step.weight for step in self._steps if step.exactness > 0.45)

    def _leap(self, edge: Probe, direction: int, barrier: int | None) -> int:
        """The furthest preview worth trying next."""
        drifts = self._travels or edge.freedom is Freedom.BENDING
        if drifts or (self._proof < PROOF and len(self._kept) < MOST_STEPS):
            return edge.number
        run = self._points.run(self._line, edge.time)
        vouched = self._ref.nearest(self._line.to_ref(run.end if direction > 0 else run.start))
        reach = min(
            (vouched - edge.number) * direction - 1, 6 * (max(self._kept) - min(self._kept))
        )
        if barrier is not None:
            reach = min(reach, (barrier - edge.number) * direction // 2)
        return edge.number + direction * max(reach, 0)

    def _walk(self, direction: int) -> Probe:
        """The last probe that belongs to the copy, going one way from the anchor."""
        edge = before = self._anchor
        barrier, counted = None, len(self._refusals)
        while abs(before.number - edge.number) < MISSES:
            far = self._leap(edge, direction, barrier) if before is edge else edge.number
            if abs(far - edge.number) > 4:
                landing = self._probe(far - direction, edge)
                probe = landing and self._probe(far, landing)
                if (
                    landing
                    and probe
                    and self._looks_alike(landing)
                    and self._accept(probe, landing)
                ):
                    edge = before = probe
                else:
                    barrier = far
                    del self._refusals[counted:]
                continue
            probe = self._probe(before.number + direction, replace(before, drift=edge.drift))
            if probe is None:
                break
            if self._accept(probe, before):
                edge, counted = probe, len(self._refusals)
            before = probe
        # What lies past the end of a copy says nothing against it.
        if self._proof > 2:
            del self._refusals[counted:]
        return edge

    def _end(self, edge: Probe, direction: int) -> float:
        """The cut between the last matching preview and the next, or else the file's end."""
        line, beyond = self._line, edge.number + direction
        first, last = (
            max(0, line.to_query(0)),
            min(self._query.duration, line.to_query(self._ref.duration)),
        )
        limit = guess = last if direction > 0 else first
        if 0 <= beyond < len(self._ref):
            failed = line.to_query(self._ref.times[beyond])
            if first + SLACK < failed < last - SLACK:
                limit, guess = failed, (edge.time + failed) / 2
        limit = float(np.clip(limit, edge.time - 2, edge.time + 2))
        frames = self._query.between(*sorted((edge.time, limit + direction * BEYOND)))[::direction]
        canvas = self._prober.canvas
        details = [canvas.query(frame.grey, edge.drift) for frame in frames]
        links = np.array([cosine(inner, outer) for inner, outer in pairwise(details)] + [1, 1])
        weakest, next_weakest = map(int, np.argsort(links)[:2])
        # Fast motion weakens every link, and a cut only one.
        if edge.blank or links[weakest] >= min(CUT, 0.65 * links[next_weakest]):
            goes_on = self._query.duration - guess if direction > 0 else guess
            self._peters_out |= bool(goes_on > 1 and not edge.blank)
            return float(guess)
        if self._ref.usable(beyond) and cosine(canvas.ref(self._ref[beyond]), details[-1]) > 0.3:
            return limit  # The reference has this cut too.
        return max(frames[weakest].time, frames[weakest + 1].time)

    def trace(self) -> Trace:
        first, last = self._walk(-1), self._walk(1)
        # Footage that hardly moves says little about its speed, and most copies keep it.
        error = (self._doubt(self._line.ref_time + 100) - self._doubt(self._line.ref_time)) / 100
        if abs(1 / self._line.speed - 1) < 2 * error:
            self._line = replace(self._line, speed=1.0)
        start, end = self._end(first, -1), self._end(last, 1)
        canvas = self._prober.canvas
        segment = self._line.segment(Span(min(start, end), end), self._ref.duration)
        steps = self._steps + self._refusals
        weights = np.array([step.weight for step in steps])
        measures = np.reshape([(step.agreement, step.exactness) for step in steps], (-1, 2))
        agreement, exactness = weights @ measures / max(weights.sum(), 1e-6)
        shown = [number for number, (*_, likeness) in self._kept.items() if not np.isnan(likeness)]
        return Trace(
            replace(segment, mirrored=canvas.mirrored, region=canvas.swept(self._drifts)),
            float(np.median([self._kept[number][2] for number in shown])),
            float(agreement),
            float(exactness),
            float(weights.sum()),
            compare_tiles(self._anchor.ref, self._anchor.query),
            len(shown) == 1 and min(self._query.duration, self._ref.duration) > SHORTEST,
            all(is_plain(self._ref[number]) for number in shown),
            self._travels or self._bends > len(steps) / 4,
            self._peters_out,
        )
