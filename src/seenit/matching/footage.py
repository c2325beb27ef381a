"""Grey pictures of both sides by time, fetched as verification asks for them."""

import math
from collections import OrderedDict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from seenit.arrays import Pixels
from seenit.matching.reading import VIDEO_SIDE, Query
from seenit.pixels import from_jpeg, to_grey
from seenit.store.store import Store
from seenit.types import Reference, Span
from seenit.workers import report

BRIEFEST = 0.6
"""A video shorter than this has no motion to go by, so it is matched as a still."""
KEPT_SECONDS = 12
SECONDS_BEHIND = 3
"""Going back costs a seek and all the frames since a key frame, so go back in strides."""
FASTEST_RATE = 32
PREVIEWS_A_FETCH = 16


class Shown(NamedTuple):
    time: float
    grey: Pixels


class QueryFootage:
    """One picture track of the file being checked."""

    def __init__(self, query: Query, track: int) -> None:
        self._query, self.track = query, track
        self.duration = query.fingerprint.duration
        self.is_still = self.duration < BRIEFEST
        self._seconds: OrderedDict[int, list[Shown]] = OrderedDict()

    def sample(self, time: float) -> Pixels | None:
        """The frame that was described at this time."""
        if (kept := self._query.samples.get((self.track, time))) is not None:
            return kept
        frames = self.between(time - 0.02, time + 0.02)
        return frames[-1].grey if frames else None

    def between(self, start: float, end: float) -> list[Shown]:
        """The frames on show in this time, which includes the one held from before it."""
        start, end = max(start, 0), min(end, self.duration)
        if start > end:
            return []
        seconds = range(math.floor(start), math.floor(end) + 1)
        frames = {frame.time: frame for second in seconds for frame in self._second(second)}
        held = max((time for time in frames if time <= start), default=start)
        return [frame for time, frame in frames.items() if held <= time <= end]

    def _second(self, second: int) -> list[Shown]:
        if second not in self._seconds:
            first = second
            if second + 1 in self._seconds:
                while (
                    first > max(0, second - SECONDS_BEHIND + 1) and first - 1 not in self._seconds
                ):
                    first -= 1
            self._decode(first, second + 1)
        self._seconds.move_to_end(second)
        return self._seconds[second]

    def _decode(self, start: int, end: int) -> None:
        report(1)
        last = -math.inf

        def wanted(time: float) -> bool:
            nonlocal last
            if due := time - last >= 1 / FASTEST_RATE:
                last = time
            return due

        decoded = self._query.media.frames(start, end, VIDEO_SIDE, self.track, wanted)
        frames = [Shown(frame.time, to_grey(frame.pixels)) for frame in decoded]
        for second in range(start, end):
            held = [frame for frame in frames if frame.time <= second][-1:]
            self._seconds[second] = held + [f for f in frames if second < f.time < second + 1]
        while len(self._seconds) > KEPT_SECONDS:
            self._seconds.popitem(last=False)


class RefFootage:
    """The previews of one picture track of a reference, by their number."""

    def __init__(self, store: Store, key: int, reference: Reference, track: int) -> None:
        self.duration, self.ignored = reference.duration, reference.ignored
        self.is_still = self.duration < BRIEFEST
        self.times = store.preview_times(key, track)

        @lru_cache(maxsize=32)
        def fetch(block: int) -> list[bytes]:
            times = self.times[block * PREVIEWS_A_FETCH :][:PREVIEWS_A_FETCH]
            previews = store.previews(key, Span(times[0] - 1e-4, times[-1] + 1e-4), track)
            return [preview.jpeg for preview in previews]

        self._fetch = fetch

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, number: int) -> Pixels:
        block, place = divmod(number, PREVIEWS_A_FETCH)
        return from_jpeg(self._fetch(block)[place], grey=True)

    def nearest(self, time: float) -> int:
        return int(np.abs(self.times - time).argmin())

    def usable(self, number: int) -> bool:
        return 0 <= number < len(self) and not any(
            span.start <= self.times[number] <= span.end for span in self.ignored
        )

    def around(self, number: int, seconds: float) -> list[int]:
        near = np.flatnonzero(np.abs(self.times - self.times[number]) <= seconds)
        return [other for other in near.tolist() if self.usable(other)]
