"""Verify echoes by their pictures, as `check` verifies a hit, and find their exact ends."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import cv2
import numpy as np

from seenit.arrays import Floats, Mask
from seenit.fingerprint import Fingerprint
from seenit.matching.align import Points
from seenit.matching.finding import Finding
from seenit.matching.footage import QueryFootage, RefFootage
from seenit.matching.reading import Query
from seenit.matching.verify import Candidate, Viewer
from seenit.media.base import Media
from seenit.picture.plainness import is_flat
from seenit.settings import Policy
from seenit.store.store import Store
from seenit.structure.echoes import Echo
from seenit.structure.repeats import Rerun
from seenit.structure.timeline import LONGEST_STEP, SAME_SCENE, whole_views
from seenit.types import Span

FAILURES = 2
FEWEST_FRAMES = 3
SHARP_LINE = 0.4
"""A mean merit that proves a repeat in which too little moves for verification to."""
SAME_LENGTH = 0.25
OVERRUN = 1.5


@dataclass(frozen=True)
class Reel:
    """A recording in the library, and when it begins on the timeline."""

    key: int
    start: float


def _cut(footage: QueryFootage, time: float, direction: int) -> float:
    """The sharpest change of picture within one sampling step of a frame."""
    frames = footage.between(*sorted((time, time + direction * LONGEST_STEP)))
    changes = [cv2.norm(a.grey, b.grey, cv2.NORM_L1) / a.grey.size for a, b in pairwise(frames)]
    edge = float(np.clip(time + direction * LONGEST_STEP, 0, footage.duration))
    if max(changes, default=0) < 3 and edge in (0, footage.duration):
        return edge
    return frames[int(np.argmax(changes)) + 1].time if changes else time


def _without_flat_ends(footage: QueryFootage, span: Span, described: Floats) -> Span:
    """The black between spots belongs to neither."""
    inside = described[(span.start <= described) & (described < span.end)]
    if not len(inside):
        return span
    head = footage.between(max(span.start, inside[0] - LONGEST_STEP), inside[0])
    tail = footage.between(inside[-1], min(span.end, inside[-1] + LONGEST_STEP))
    starts = (after.time for flat, after in reversed(list(pairwise(head))) if is_flat(flat.grey))
    ends = (frame.time for frame in tail[1:] if is_flat(frame.grey))
    return Span(max(span.start, next(starts, 0)), min(span.end, next(ends, span.end)))


class Verifier:
    """Verifies the echoes that lie in one recording."""

    def __init__(self, store: Store, media: Media, ours: Reel, reels: Sequence[Reel]) -> None:
        self._store, self._media, self._ours, self._reels = store, media, ours, reels
        self._previews = cache(self._load_previews)

    def _load_previews(self, key: int) -> RefFootage:
        reference = self._store.by_key(key)
        assert reference
        return RefFootage(self._store, key, reference, 0)

    def _viewer(self, span: Span) -> Viewer:
        around = Span(span.start - 10, span.end + 10)
        descriptors = whole_views(self._store.descriptors(self._ours.key, around))
        duration = self._previews(self._ours.key).duration
        facts = "video", duration, self._media.width, self._media.height
        return Viewer(Query(self._media, Fingerprint(*facts, (), descriptors, ()), {}), 0)

    def _goes_on(self, key: int, time: float) -> bool:
        """Whether a recording shows the same scene on both sides of a moment."""
        near = whole_views(self._store.descriptors(key, Span(time - OVERRUN, time + OVERRUN)))
        spans = len(near) > 1 and near.times[0] < time - 0.3 and near.times[-1] > time + 0.3
        return bool(spans and near.vectors[0] @ near.vectors[-1] > SAME_SCENE)

    def _trimmed(self, viewer: Viewer, theirs: Reel, finding: Finding, line: Span) -> Span:
        """Verification runs on through a still set, until one side leaves it. The line doesn't."""
        segment = finding.segment
        ends = [segment.query_start, segment.query_end]
        sides = (line.start, segment.ref_start, -1), (line.end, segment.ref_end, 1)
        for side, (last, ref_time, direction) in enumerate(sides):
            if (ends[side] - last) * direction > OVERRUN and (
                self._goes_on(self._ours.key, ends[side]) or self._goes_on(theirs.key, ref_time)
            ):
                ends[side] = _cut(viewer.footage, last, direction)
        return Span(*ends)

    def _verify(self, echo: Echo, open_: Mask, seed: int) -> Rerun | None:
        ours, at = self._ours, echo.partners[seed]
        theirs = max(
            (reel for reel in self._reels if reel.start <= at), key=lambda reel: reel.start
        )
        times, partners = echo.times - ours.start, echo.partners - theirs.start
        line = Span(times[0], times[-1])
        viewer, previews = self._viewer(line), copy(self._previews(theirs.key))
        if theirs == ours:
            # Otherwise the closest preview would be the frame's own.
            previews.ignored = (Span(max(line.start, partners[seed] + echo.offset / 2), np.inf),)
        rows = np.searchsorted(viewer.descriptors.times, times - 1e-4)
        points = Points(rows, viewer.descriptors.times[rows], partners, echo.strengths)
        finding = Candidate(theirs.key, viewer, previews, points).verify(seed)
        segment = finding.segment
        if finding.lookalike or finding.score < Policy.review:
            return None
        lag = (segment.query_start + segment.query_end - segment.ref_start - segment.ref_end) / 2
        if finding.score >= Policy.flag or echo.merits[open_].mean() > SHARP_LINE:
            span = self._trimmed(viewer, theirs, finding, line)
        else:
            span = Span(_cut(viewer.footage, line.start, -1), _cut(viewer.footage, line.end, 1))
            lag = echo.offset - ours.start + theirs.start
        span = _without_flat_ends(viewer.footage, span, viewer.descriptors.times)
        return Rerun(
            span.start + ours.start, span.end + ours.start, lag + ours.start - theirs.start
        )

    def reruns(self, echoes: Sequence[Echo]) -> Iterator[Rerun]:
        """One earlier airing is enough for each stretch, so the longest echoes go first."""
        found: list[Rerun] = []
        for echo in sorted(echoes, key=lambda echo: -len(echo.times)):
            open_, failures = np.ones(len(echo.times), bool), 0
            promise = echo.merits + echo.strengths
            while failures < FAILURES + np.ptp(echo.times) // 60:
                for rerun in found:
                    open_ &= (echo.times < rerun.start - 0.5) | (echo.times > rerun.end + 0.5)
                if open_.sum() < FEWEST_FRAMES:
                    break
                seed = int(np.where(open_, promise, -np.inf).argmax())
                if verified := self._verify(echo, open_, seed):
                    found.append(verified)
                    yield verified
                else:
                    failures += 1
                open_ &= np.abs(echo.times - echo.times[seed]) > 1
