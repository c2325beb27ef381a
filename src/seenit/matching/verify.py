"""Turn one hit of the search into a finding, by looking at the pictures."""

import logging
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from seenit.arrays import Pixels
from seenit.matching import scores
from seenit.matching.align import Points, unbroken
from seenit.matching.canvas import Canvas, cosine
from seenit.matching.finding import Finding
from seenit.matching.footage import QueryFootage, RefFootage, Shown
from seenit.matching.geometry import QUERY_SIDE, Patch, place, reference_patch
from seenit.matching.motion import compare_change, steady_scene
from seenit.matching.probing import Probe, Prober
from seenit.matching.reading import Query
from seenit.matching.stills import resemblance
from seenit.matching.tracing import Tracer
from seenit.pixels import to_region
from seenit.settings import Policy
from seenit.types import Segment, Span

log = logging.getLogger(__name__)

THOROUGH_FROM = 0.15
"""The strength from which a hit that keypoints can't place is worth a slower search."""
LEAST_FIT, EXACT_FRAME = 0.25, 0.6
HINTS = 3


class Viewer:
    """One track of a query, with the keypoints of its views kept for the next candidate."""

    def __init__(self, query: Query, track: int) -> None:
        self.footage = QueryFootage(query, track)
        self.descriptors = query.fingerprint.descriptors
        self.patch = lru_cache(maxsize=16)(self._patch)

    def _patch(self, row: int) -> Patch | None:
        frame = self.footage.sample(float(self.descriptors.times[row]))
        return (
            None
            if frame is None
            else Patch(frame, to_region(self.descriptors.regions[row]), QUERY_SIDE)
        )


@dataclass(frozen=True)
class Candidate:
    """One track of a reference, and the hits between it and one track of the query."""

    key: int
    viewer: Viewer
    ref: RefFootage
    points: Points

    def verify(self, seed: int) -> Finding:
        time, strength = float(self.points.query_times[seed]), float(self.points.strengths[seed])
        if not len(self.ref):
            return self._by_descriptors(seed)
        number = self.ref.nearest(self.points.ref_times[seed])
        patch = self.viewer.patch(int(self.points.rows[seed]))
        placed = patch and place(reference_patch(self.ref[number]), patch, strength > THOROUGH_FROM)
        log.debug(
            "%s", {"key": self.key, "time": time, "strength": strength, "fit": placed and placed[1]}
        )
        if patch and placed and placed[1] > LEAST_FIT:
            prober = Prober(self.viewer.footage, self.ref, placed[0])
            frame = Shown(time, patch.frame)
            if self.ref.is_still or self.viewer.footage.is_still:
                return self._still(prober, frame, number, seed)
            if (anchor := prober.anchor(frame, number, self._hints(seed))) and not anchor.blank:
                return self._clip(prober, anchor, strength)
        moment = float(self.ref.times[number])
        return self._finding(Segment(time, time, moment, moment), scores.judge_unplaced(strength))

    def _finding(self, segment: Segment, judgement: scores.Judgement) -> Finding:
        score, note, lookalike, static = judgement
        return Finding(
            self.key, segment, score, (note,), lookalike, static, self.viewer.footage.track
        )

    def _by_descriptors(self, seed: int) -> Finding:
        points, query = self.points, self.viewer.footage
        line = points.vote(seed)
        points = points[points.strengths > points.strengths[seed] / 2]
        if not self.ref.is_still:
            points = points[points.on(line)]
        run = unbroken(points.query_times, line.query_time)
        points = points[
            (run.start <= points.query_times) & (points.query_times <= run.end)
        ].best_by_time()
        if query.is_still or self.ref.is_still:
            segment = Segment(run.start, run.end, line.ref_time, line.ref_time)
        else:
            line = line.fitted(points.query_times, points.ref_times, points.strengths / 20)
            span = Span(max(0, run.start - 0.25), min(query.duration, run.end + 0.25))
            segment = line.segment(span, self.ref.duration)
        region = to_region(self.viewer.descriptors.regions[self.points.rows[seed]])
        judgement = scores.judge_unverified(float(points.strengths.mean()), len(points))
        return self._finding(replace(segment, region=region), judgement)

    def _hints(self, seed: int) -> list[int]:
        """Other previews that the search found for the same frame, by any of its views."""
        same = self.points[self.points.query_times == self.points.query_times[seed]]
        best = (self.ref.nearest(time) for time in same.ref_times[np.argsort(-same.strengths)])
        return list(dict.fromkeys(best))[:HINTS]

    def _clip(self, prober: Prober, anchor: Probe, strength: float) -> Finding:
        trace = Tracer(prober, anchor, self.points).trace()
        log.debug("%s", trace)
        judgement = scores.judge_clip(trace, strength)
        if judgement.score < Policy.review and anchor.likeness > EXACT_FRAME:
            frame = prober.query.between(anchor.time, anchor.time)[-1].grey
            still, _ = self._judge_frame(prober.canvas, frame, anchor.number, strength)
            judgement = scores.judge_out_of_step(judgement, still)
        return self._finding(trace.segment, judgement)

    def _judge_frame(
        self, canvas: Canvas, frame: Pixels, number: int, strength: float
    ) -> tuple[scores.Judgement, int]:
        """One frame against one preview, or against a better one from the same fixed camera."""
        shown, moment = canvas.query(frame), None
        likeness = cosine(canvas.ref(self.ref[number]), shown)
        if likeness > 0.4 and (scene := steady_scene(canvas, self.ref, number)):
            closest = scene.numbers[scene.closest([shown])[1]]
            if cosine(canvas.ref(self.ref[closest]), shown) > likeness - 0.02:
                number = closest
            residual = scene.residuals[scene.numbers.index(number)]
            moment = compare_change(residual, scene.residual(shown))
        seen = resemblance(canvas, self.ref[number], frame)
        # A video's camera moves on a little between one preview and the next.
        between = 0 < number < len(self.ref) - 1 and canvas.share > 0.9
        seen = replace(seen, panned=seen.panned and not between)
        log.debug("%s %s", seen, moment)
        in_video = not (self.ref.is_still and self.viewer.footage.is_still)
        return scores.judge_still(seen, strength, moment, in_video, not self.ref.is_still), number

    def _still(self, prober: Prober, frame: Shown, number: int, seed: int) -> Finding:
        canvas = prober.canvas
        if not self.ref.is_still:
            _, number, _, canvas = prober.closest_preview(frame, number, self._hints(seed))
        strength = float(self.points.strengths[seed])
        judgement, number = self._judge_frame(canvas, frame.grey, number, strength)
        span, at = Span(frame.time, frame.time), float(self.ref.times[number])
        if not self.viewer.footage.is_still and judgement.score > scores.NO_EVIDENCE:
            span = self._on_show(canvas, *frame)
        segment = Segment(span.start, span.end, at, at, 1.0, canvas.mirrored, canvas.region)
        return self._finding(segment, judgement)

    def _on_show(self, canvas: Canvas, time: float, frame: Pixels) -> Span:
        """How long a video shows an image: while the search finds it, or its pixels stay."""
        footage, image = self.viewer.footage, canvas.ref(self.ref[0])
        least = 0.5 * cosine(image, canvas.query(frame))
        strong = (
            self.points.strengths
            > 0.6 * self.points.strengths[self.points.query_times == time].max()
        )
        run = unbroken(self.points.query_times[strong], time, gap=1.3)
        ends = []
        for edge, direction in (run.start, -1), (run.end, 1):
            while frames := footage.between(*sorted((edge, edge + direction)))[::direction]:
                gone = (f.time for f in frames if cosine(image, canvas.query(f.grey)) < least)
                if (end := next(gone, None)) is not None:
                    edge = end
                    break
                edge += direction
            ends.append(float(np.clip(edge, 0, footage.duration)))
        return Span(*sorted(ends))
