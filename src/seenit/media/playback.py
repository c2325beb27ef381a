"""Every frame of a stretch of one video track, reached by the shortest way."""

import bisect
import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from av.video.frame import VideoFrame

from seenit.media.base import SAME_MOMENT, Frame, Wanted
from seenit.media.container import Container
from seenit.media.decoding import Decoded, Decoder, affordable_threads
from seenit.media.seeking import Seeker
from seenit.media.tracks import Run, Track
from seenit.workers import report

NEAR = 2.0
"""Reading on through this many seconds of packets is quicker than seeking."""
LEAD_INS = (2.0, 12.0)
"""Seconds to start early where a key frame only begins to refresh the picture."""
RUNS_IN_HAND = 3
PLAYER_THREADS = 4
"""Each adds a frame of delay, which is decoded in vain at every jump."""
QUIET_SECONDS = 2.0
"""A call that ends sooner is a small part of some job, whose progress it can't tell."""


class _Showing(NamedTuple):
    time: float
    due: float
    """The time of the packet that holds the picture."""


_NOTHING = _Showing(-math.inf, -math.inf)


class Player:
    """It has a demuxer of its own, so it can be used in the middle of sampling."""

    def __init__(self, path: Path, track: Track, threads: int) -> None:
        self._container, self._track = Container(path), track
        self._seeker, self._decoder = Seeker(self._container, track), Decoder(track)
        # Where frames are counted, an error that a thread reports late would shift their times.
        self._threads = (
            1 if track.counted else affordable_threads(track, min(threads, PLAYER_THREADS))
        )
        self._lead_ins, self._lead_in = list(LEAD_INS), 0.0
        self._calls, self._called = 0, 0.0
        self._asked = _NOTHING
        self._owed: set[float] = set()
        self._reset(iter(()))

    def _reset(self, runs: Iterator[Run]) -> None:
        self._runs = runs
        self._queue: deque[Run] = deque()
        self._fed = 0
        """Packets of the queue's first run that the decoder has had."""
        self._started: Run | None = None
        """The run that the decoder began with."""
        self._ready: deque[Decoded] = deque()
        self._showings: list[_Showing] = []
        self._demuxed = self._gone = -math.inf
        """Pictures up to `_gone` were dropped or skipped."""
        self._warm = False

    def frames(self, start: float, end: float, side: int, wanted: Wanted | None) -> Iterator[Frame]:
        call = self._calls = self._calls + 1
        self._called = monotonic()
        if max(start, 0) > end + SAME_MOMENT or not self._go_to(max(start, 0) + SAME_MOMENT):
            return
        while call == self._calls and (showings := self._ask(end + SAME_MOMENT, wanted)):
            for time, due in showings:
                self._pass(_Showing(time, due))
                if (frame := self._frame(due)) is not None:
                    pixels = self._decoder.picture(frame, side)
                    yield Frame(max(0.0, time), pixels, self._track.number)
                    if call != self._calls:
                        return

    def close(self) -> None:
        self._container.close()

    def _go_to(self, time: float) -> bool:
        """Make what is on screen at `time` the first showing, unless the track has ended."""
        self._asked, self._owed = _NOTHING, set()
        behind = (
            not self._showings
            or self._on_screen(time).due <= self._gone
            or time < self._showings[0].time
        )
        if behind or time > self._demuxed + self._lead_in + NEAR:
            self._reset(self._seeker.runs_from(time - self._lead_in))
        # The next run may hold frames that are shown before its key frame.
        while (not self._showings or self._showings[-1].time <= time) and self._demux():
            if self._showings:
                self._pass(self._on_screen(time))
        if not self._showings or time > self._demuxed + 2 * SAME_MOMENT:
            return False
        self._pass(self._on_screen(time))
        return True

    def _on_screen(self, time: float) -> _Showing:
        return self._showings[max(0, bisect.bisect_right(self._showings, (time, math.inf)) - 1)]

    def _ask(self, end: float, wanted: Wanted | None) -> list[_Showing]:
        """The wanted showings of the next run that has any, so the decoder can skip the rest."""
        while True:
            fresh = [
                showing for showing in self._showings if self._asked.time < showing.time <= end
            ]
            if fresh:
                self._asked = fresh[-1]
                if showings := [s for s in fresh if not wanted or wanted(max(0.0, s.time))]:
                    self._owed = {showing.due for showing in showings}
                    return showings
                self._pass(fresh[-1])
            if self._showings[-1].time > end or not self._demux():
                return []

    def _demux(self) -> bool:
        if run := next(self._runs, None):
            self._queue.append(run)
            self._showings += [_Showing(m.time, run.coded[m.position].time) for m in run.moments()]
            self._showings.sort()
            self._demuxed = run.end
            self._report()
        return run is not None

    def _pass(self, showing: _Showing) -> None:
        """Let go of everything that only earlier showings need."""
        del self._showings[: bisect.bisect_left(self._showings, showing)]
        self._skip_to(showing.due)
        while len(self._queue) > RUNS_IN_HAND:
            self._feed(showing.due)

    def _skip_to(self, due: float) -> None:
        for index in range(len(self._queue) - 1, 0, -1):
            run = self._queue[index]
            # Frames that the decoder holds back are lost with a restart, but they are all earlier.
            if run.keyed and run.start <= due - self._lead_in:
                for _ in range(index):
                    self._queue.popleft()
                self._ready.clear()
                self._fed, self._started, self._gone = 0, None, run.start - 1e-6
                return

    def _frame(self, due: float) -> VideoFrame | None:
        while self._drop_before(due) and self._feed(due):
            pass
        if self._ready and self._ready[0].time == due:
            self._warm = True
            return self._ready[0].frame
        began = self._started
        if self._warm or self._decoder.damaged or not self._lead_ins or not began:
            return None
        if not began.keyed or began.start <= self._track.start or due < began.start:
            return None
        self._lead_in = self._lead_ins.pop(0)
        self._reset(self._seeker.runs_from(due - self._lead_in))
        while self._demuxed <= due and self._demux():
            self._skip_to(due)
        return self._frame(due)

    def _drop_before(self, due: float) -> bool:
        """Whether that leaves no frame ready."""
        while self._ready and self._ready[0].time < due:
            self._gone, self._warm = max(self._gone, self._ready.popleft().time), True
        return not self._ready

    def _feed(self, due: float) -> bool:
        """Decode one more packet, if there is one."""
        if not self._queue and not self._demux():
            return False
        run = self._queue[0]
        if self._started and self._started.extradata != run.extradata:
            self._ready += self._decoder.drain()
            self._started = None
        if not self._started:
            self._decoder.restart(run, threads=self._threads)
            self._started, self._warm = run, False
        coded = run.coded[self._fed]
        # The next window may well begin with the last picture of this one.
        needed = coded.time >= due and (coded.time >= self._asked.due or coded.time in self._owed)
        if not needed:
            self._gone = max(self._gone, coded.time)
        self._ready += self._decoder.feed(coded, needed)
        self._fed += 1
        if self._fed == len(run.coded):
            self._fed = 0
            if self._queue.popleft().last:
                self._ready += self._decoder.drain()
        self._drop_before(due)
        self._report()
        return True

    def _report(self) -> None:
        if monotonic() - self._called > QUIET_SECONDS:
            report(self._container.share_read)
