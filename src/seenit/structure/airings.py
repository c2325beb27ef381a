"""Verify echoes by their pictures, as `check` verifies a hit, and find their exact ends."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from seenit.arrays import Floats
from seenit.matching.align import Points
from seenit.matching.footage import RefFootage
from seenit.matching.verify import Candidate, Viewer
from seenit.media.base import Media
from seenit.media.opening import open_media
from seenit.settings import Policy
from seenit.store.store import Store
from seenit.structure.echoes import CONCLUSIVE, Echo
from seenit.structure.ends import (
    clean_ends,
    cut_beyond,
    differs,
    exact_lag,
    nearest_cut,
    viewer_of,
    without_flat_ends,
)
from seenit.structure.repeats import Rerun
from seenit.structure.timeline import LONGEST_STEP, SAME_SCENE, whole_views
from seenit.types import Segment, Span

FAILURES, HOPEFUL = 3, 3.0
"""An echo with this much merit is tried from so many frames, and another from one."""
FEWEST_FRAMES = 3
SHARP_LINE = 0.4
"""A mean merit that proves a repeat in which too little moves for verification to."""
OFF_LINE = 1.0
MOST_DRIFT = 0.25
OVERRUN = 1.5
STEPS_TO_A_CUT = 3


@dataclass(frozen=True)
class Reel:
    """A recording in the library, and when it begins on the timeline."""

    key: int
    path: Path
    start: float


def _is_sharp(merits: Floats) -> bool:
    return bool(merits.mean() > SHARP_LINE)


def _is_conclusive(echo: Echo) -> bool:
    """Sharp in its first and last scenes too, so neither is a set that merely comes back."""
    ends = (echo.merits[echo.scenes == echo.scenes[end]] for end in (0, -1))
    return echo.merits.sum() > CONCLUSIVE and all(map(_is_sharp, [echo.merits, *ends]))


class Verifier:
    """Verifies the echoes that lie in one recording."""

    def __init__(self, store: Store, media: Media, ours: Reel, reels: Sequence[Reel]) -> None:
        self._store, self._media, self._ours, self._reels = store, media, ours, reels
        self._paths = {reel.key: reel.path for reel in reels}
        self._previews = cache(self._load_previews)

    def _load_previews(self, key: int) -> RefFootage:
        reference = self._store.by_key(key)
        assert reference
        return RefFootage(self._store, key, reference, 0)

    def _goes_on(self, key: int, time: float) -> bool:
        """Whether a recording shows the same scene on both sides of a moment."""
        near = whole_views(self._store.descriptors(key, Span(time - OVERRUN, time + OVERRUN)))
        spans = len(near) > 1 and near.times[0] < time - 0.3 and near.times[-1] > time + 0.3
        return bool(spans and near.vectors[0] @ near.vectors[-1] > SAME_SCENE)

    def _cut_near(self, key: int, time: float) -> float | None:
        with (
            nullcontext(self._media)
            if key == self._ours.key
            else open_media(self._paths[key]) as media
        ):
            return nearest_cut(viewer_of(self._store, key, media, Span(time, time)), time)

    def _snapped(self, viewer: Viewer, key: int, end: float, lag: float, direction: int) -> float:
        """Blur can hide a last second from all comparison, but not a cut that both sides have."""
        for step in range(STEPS_TO_A_CUT):
            if (
                cut := nearest_cut(viewer, end + direction * step * LONGEST_STEP * 0.7)
            ) is not None:
                theirs = self._cut_near(key, cut - lag) if step else cut - lag
                return end if theirs is None or abs(cut - lag - theirs) > MOST_DRIFT else cut
        return end

    def _settled(self, viewer: Viewer, key: int, segment: Segment, echo: Echo, lag: float) -> Span:
        """The ends, where verification and the descriptors' line disagree about them."""
        ends, ref_ends = (
            [segment.query_start, segment.query_end],
            (segment.ref_start, segment.ref_end),
        )
        for index, direction in enumerate([-1, 1]):
            last = float(echo.times[-index])
            beyond = (echo.times - ends[index]) * direction > 0
            # Verification stops at a dark or blurred stretch, which descriptors see through.
            short = beyond.any() and _is_sharp(echo.merits[beyond])
            # It also runs on through a still set, until one side leaves it.
            overrun = (ends[index] - last) * direction > OVERRUN and (
                self._goes_on(self._ours.key, ends[index]) or self._goes_on(key, ref_ends[index])
            )
            if short or overrun:
                ends[index] = cut_beyond(viewer, last, direction)
            ends[index] = self._snapped(viewer, key, ends[index], lag, direction)
        return Span(*ends)

    def _traced(self, viewer: Viewer, key: int, echo: Echo, seed: int) -> tuple[Span, float] | None:
        previews = copy(self._previews(key))
        if key == self._ours.key and echo.offset > OVERRUN:
            # Otherwise the closest preview would be the frame's own.
            previews.ignored = (Span(echo.times[seed] - OVERRUN, np.inf),)
        rows = np.searchsorted(viewer.descriptors.times, echo.times - 1e-4)
        points = Points(rows, viewer.descriptors.times[rows], echo.partners, echo.strengths)
        finding = Candidate(key, viewer, previews, points).verify(seed)
        segment = finding.segment
        lags = segment.query_start - segment.ref_start, segment.query_end - segment.ref_end
        lag, span, sharp = sum(lags) / 2, segment.query_span, _is_sharp(echo.merits)
        on_line = abs(lag - echo.offset) < OFF_LINE
        in_time = np.ptp(lags) < max(MOST_DRIFT, 0.002 * span.length)
        if finding.lookalike or finding.score < Policy.review:
            return None
        if finding.score >= Policy.flag and on_line and (in_time or sharp):
            # Verification is free to fit a speed, but a channel plays at one speed only.
            if not in_time:
                lag = exact_lag(viewer, previews, echo.partners[seed], echo.offset) or echo.offset
            return self._settled(viewer, key, segment, echo, lag), lag
        if finding.score >= Policy.flag and in_time and not sharp:
            return span, lag
        # Too little moves to prove anything, so the line has to: by its sharpness or by its cuts.
        line = Span(echo.times[0], echo.times[-1])
        if (_is_conclusive(echo) or echo.still) and span.overlap(line) > line.length / 2:
            cuts = cut_beyond(viewer, line.start, -1), cut_beyond(viewer, line.end, 1)
            lag_of_cuts = self._lag_of_cuts(key, cuts, echo)
            return None if lag_of_cuts is None else (Span(*cuts), lag_of_cuts)
        return None

    def _lag_of_cuts(self, key: int, cuts: tuple[float, float], echo: Echo) -> float | None:
        """None if the earlier airing doesn't last as long."""
        start, end = (self._cut_near(key, cut - echo.offset) for cut in cuts)
        if start is not None and end is not None:
            lags = np.subtract(cuts, (start, end))
            if np.ptp(lags) < MOST_DRIFT:
                return float(lags.mean())
        return echo.offset if _is_conclusive(echo) else None

    def _verify(self, echo: Echo, seed: int, first_try: bool) -> Rerun | None:
        ours, at = self._ours, echo.partners[seed]
        theirs = max(
            (reel for reel in self._reels if reel.start <= at), key=lambda reel: reel.start
        )
        apart = ours.start - theirs.start
        times, partners = echo.times - ours.start, echo.partners - theirs.start
        echo = replace(echo, offset=echo.offset - apart, times=times, partners=partners)
        line, found = Span(times[0], times[-1]), None
        viewer = viewer_of(self._store, ours.key, self._media, line)
        previews, faint = self._previews(theirs.key), echo.merits.sum() < CONCLUSIVE
        if first_try and _is_conclusive(echo):
            found = clean_ends(viewer, previews, line, echo.offset, partners[seed])
        elif faint and not echo.still and differs(viewer, previews, partners[seed], echo.offset):
            return None
        if not (found := found or self._traced(viewer, theirs.key, echo, seed)):
            return None
        span = without_flat_ends(viewer, found[0])
        return Rerun(span.start + ours.start, span.end + ours.start, found[1] + apart)

    def reruns(self, echoes: Sequence[Echo]) -> Iterator[Rerun]:
        """One earlier airing is enough for each stretch, so the longest echoes go first."""
        found: list[Rerun] = []
        for echo in sorted(echoes, key=lambda echo: -len(echo.times)):
            open_, tries, failures = np.ones(len(echo.times), bool), 0, 0
            # A seed at an end of the line may lie beyond the end of the repeat.
            promise = np.convolve(echo.merits + echo.strengths, np.ones(5))[2:-2]
            most = FAILURES + np.ptp(echo.times) // 60 if echo.merits.sum() > HOPEFUL else 1
            while failures < most:
                for rerun in found:
                    open_ &= (echo.times < rerun.start - 0.5) | (echo.times > rerun.end + 0.5)
                if open_.sum() < FEWEST_FRAMES:
                    break
                seed = int(np.where(open_, promise, -np.inf).argmax())
                if verified := self._verify(echo, seed, first_try=not tries):
                    found.append(verified)
                    yield verified
                tries, failures = tries + 1, failures + (not verified)
                open_ &= np.abs(echo.times - echo.times[seed]) > 1
