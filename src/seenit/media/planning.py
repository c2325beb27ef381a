"""Which frames to sample, decided from the packets alone, before anything is decoded."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seenit.media.base import SAMPLES_A_SHORT_CLIP, SHORT_CLIP
from seenit.media.tracks import RUN_BYTES, Moment, Run, Track

LONGEST_GAP = 2.5
"""In intervals. At half a second, any 3 s then hold two samples."""
LAST_GAP = 1.5
"""In intervals, from the last sample to the end of the track."""
SHORTEST_SHOT = 0.25
"""In intervals. Shorter ones are flashes, and get no sample of their own."""
NEIGHBOURS = 4
INTRA_CUT = 1.15
SHOW_EXISTING_BYTES = 16
"""An AV1 packet this small only shows a reference frame that an earlier packet held."""


class _Cut(NamedTuple):
    """How large a P-frame must be to count as a cut."""

    over_neighbours: float
    over_key_frame: float


LIKELY_CUT = _Cut(2.0, 0.15)
CLEAR_CUT = _Cut(3.0, 0.2)
"""Where the key frame alone would do, a false cut multiplies the work."""
VPX_CUT = _Cut(2.0, 0.8)
"""VP8 and VP9 spend extra bytes on a reference frame a few times a second, cut or no cut."""


def plan(track: Track, runs: Iterator[Run], interval: float) -> Iterator[tuple[Run, list[Moment]]]:
    """Each run with the moments to take from it."""
    opening = []
    size = 0
    for run in runs:
        opening.append(run)
        size += sum(coded.packet.size for coded in run.coded)
        if run.end > SHORT_CLIP or size > RUN_BYTES:
            break
    if opening and opening[-1].last and opening[-1].end <= SHORT_CLIP:
        interval = min(interval, opening[-1].end / SAMPLES_A_SHORT_CLIP)
    planner = _Planner(track, max(interval, 1e-3))
    # Popping lets go of the packets.
    for run in itertools.chain((opening.pop(0) for _ in range(len(opening))), runs):
        yield run, planner.choose(run)


def references(track: Track, run: Run) -> set[int]:
    """The packets that are decoded anyway on the way to later ones."""
    if track.is_av1:
        small = {i for i, c in enumerate(run.coded) if c.packet.size <= SHOW_EXISTING_BYTES}
        return {0, *small}
    return set(_anchors(run))


def _anchors(run: Run) -> Iterator[int]:
    """I- and P-frames: the packets that are shown after all those before them."""
    latest = -math.inf
    for position, coded in enumerate(run.coded):
        if coded.time > latest:
            latest = coded.time
            yield position


class _Planner:
    def __init__(self, track: Track, interval: float) -> None:
        self._track, self._interval = track, interval
        self._taken = -math.inf
        self._last_length = self._last_key_size = self._longest = 0

    def choose(self, run: Run) -> list[Moment]:
        moments = [moment for moment in run.moments() if moment.time >= run.start]
        if not moments:
            return []
        cheap = references(self._track, run)
        chosen = self._spread(run, moments, [m for m in moments if m.position in cheap])
        following = chosen[1].time if len(chosen) > 1 else run.end
        if not self._needs_first(run, chosen[0].time, following):
            chosen = chosen[1:]
        chosen = sorted({*chosen, *self._in_short_shots(run, moments, chosen)})
        self._last_length, self._last_key_size = len(run.coded), run.coded[0].packet.size
        self._longest = max(self._longest, len(run.coded))
        if chosen:
            self._taken = chosen[-1].time
        return chosen

    def _spread(self, run: Run, moments: list[Moment], cheap: list[Moment]) -> list[Moment]:
        """Even steps from the key frame to the first moment that is near enough to the next one."""
        interval, first = self._interval, moments[0]
        gap = interval * (1 if run.continues else LAST_GAP if run.last else LONGEST_GAP)
        if run.end - first.time <= gap:
            return [first]
        last = _first_from(moments, run.end - gap)
        if cheap and 0 <= (near := _first_from(cheap, last.time)).time - last.time < interval / 2:
            last = near
        span = last.time - first.time
        steps = max(1, int(span / interval + 0.3))
        chosen = {first, last}
        for step in range(1, steps):
            time = first.time + span * step / steps
            near = _nearest(cheap or moments, time)
            chosen.add(near if abs(near.time - time) < interval / 3 else _nearest(moments, time))
        return sorted(chosen)

    def _needs_first(self, run: Run, time: float, following: float) -> bool:
        since = (time - self._taken) / self._interval
        if since > 0.9 or following - self._taken > LONGEST_GAP * self._interval:
            return True
        if since < SHORTEST_SHOT or not run.keyed:
            return False
        if len(run.coded) == self._last_length == 1:
            sizes = run.coded[0].packet.size, self._last_key_size
            return max(sizes) > INTRA_CUT * min(sizes)
        # Encoders break the beat of their key frames at a cut.
        return len(run.coded) != self._last_length or self._last_length < self._longest

    def _in_short_shots(
        self, run: Run, moments: list[Moment], chosen: list[Moment]
    ) -> Iterable[Moment]:
        """The first frame of each shot that would otherwise have no sample."""
        # In these, a large packet's picture is not the one that is shown at its time.
        if self._track.counted or self._track.is_av1:
            return
        test = LIKELY_CUT if len(chosen) > 1 else CLEAR_CUT
        if not (cuts := _cuts(run, VPX_CUT if self._track.codec.name in ("vp8", "vp9") else test)):
            return
        starts = [m for m in moments if m.position in cuts and m.time == run.coded[m.position].time]
        ends = [moment.time for moment in starts[1:]]
        # A key frame on the beat is no cut, so the shot goes on and is sampled there.
        if run.last or (len(run.coded) != self._longest and not run.continues):
            ends.append(run.end)
        times = [moment.time for moment in chosen]
        anchors = [run.coded[position].time for position in _anchors(run)]
        for start, end in zip(starts, ends, strict=False):
            # The B-frames before a cut's P-frame may be of either shot.
            sure_end = anchors[bisect.bisect_left(anchors, end) - 1]
            sampled = bisect.bisect_left(times, start.time) < bisect.bisect_right(times, sure_end)
            if not sampled and end - start.time >= SHORTEST_SHOT * self._interval:
                yield start


def _cuts(run: Run, test: _Cut) -> set[int]:
    """P-frames far larger than their neighbours, because nothing before them helped."""
    anchors = list(_anchors(run))[1:]
    sizes = [run.coded[position].packet.size for position in anchors]
    cuts = set()
    for index, size in enumerate(sizes):
        if size > test.over_key_frame * run.coded[0].packet.size:
            around = sizes[max(0, index - NEIGHBOURS) : index + NEIGHBOURS + 1]
            if size > test.over_neighbours * sorted(around)[len(around) // 3]:
                cuts.add(anchors[index])
    return cuts


def _first_from(moments: list[Moment], time: float) -> Moment:
    return moments[min(len(moments) - 1, bisect.bisect_left(moments, (time,)))]


def _nearest(moments: list[Moment], time: float) -> Moment:
    index = bisect.bisect_left(moments, (time,))
    return min(moments[max(0, index - 1) : index + 1], key=lambda moment: abs(moment.time - time))
