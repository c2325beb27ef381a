"""One pass over a video track that decodes as little as it can, on as many cores as it is given."""

import math
import queue
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from seenit.media import limits
from seenit.media.base import Frame, fit
from seenit.media.decoding import Decoded, Decoder, affordable_threads
from seenit.media.planning import references
from seenit.media.tracks import Moment, Run, Track
from seenit.workers import report

ROUGH_SHRINK = 2.0
ROUGH_BITS = 0.3
"""The loop filter is left out only where shrinking by so much hides the blocks, and the stream has
so many bits a frame for each pixel that is kept. With fewer, the error builds up in plain sight."""
LEADING_FRAMES = 3
"""Of an open group of pictures. Where frames are counted, later ones take their places."""

Rescue = Callable[[list[float]], Iterable[Frame]]


@dataclass
class _Work:
    """A decoder and what it still owes, which pass from a run to the one that continues it."""

    decoder: Decoder
    owed: dict[float, list[float]]
    """The times at which to give each packet's picture, by the packet's time."""


@dataclass(frozen=True)
class _Outcome:
    frames: list[Frame]
    missed: list[float]
    damaged: int
    unfinished: _Work | None


class Sampler:
    def __init__(self, track: Track, side: int, threads: int, share: Callable[[], float]) -> None:
        width, height = track.geometry.stored
        self._track, self._side, self._share = track, side, share
        self._threads = affordable_threads(track, threads)
        self._shrinks = max(width, height) >= ROUGH_SHRINK * side
        self._kept_pixels = math.prod(fit(width or 1, height or 1, side))
        self._idle: queue.SimpleQueue[Decoder] = queue.SimpleQueue()
        self._done = 0.0
        self._stopped = False
        self.damaged = 0
        self.missed: list[float] = []

    def frames(self, plan: Iterable[tuple[Run, list[Moment]]], rescue: Rescue) -> Iterator[Frame]:
        """`rescue` decodes with care what skipping could not, as after a key frame in name only."""
        began, latest = time.process_time(), -1.0
        for outcome in self._outcomes(plan):
            frames = outcome.frames
            if outcome.missed and not outcome.damaged:
                frames = sorted([*frames, *rescue(outcome.missed)], key=lambda frame: frame.time)
            self.damaged += outcome.damaged
            self.missed += sorted(set(outcome.missed) - {frame.time for frame in frames})
            for frame in frames:
                if frame.time > latest:
                    latest = frame.time
                    yield frame
            limits.check_effort(time.process_time() - began, max([latest, *outcome.missed]))

    def _outcomes(self, plan: Iterable[tuple[Run, list[Moment]]]) -> Iterator[_Outcome]:
        pending: deque[Future[_Outcome]] = deque()
        before: Future[_Outcome] | None = None
        with ThreadPoolExecutor(self._threads) as pool:
            try:
                for run, moments in plan:
                    self._done = self._share()
                    report(self._done)
                    if not (moments or run.continues or before):
                        continue
                    pending.append(pool.submit(self._decode, run, moments, before))
                    before = pending[-1] if run.continues else None
                    # Runs differ in cost, so a few wait their turn to keep every thread busy.
                    while len(pending) > (2 * self._threads if self._threads > 1 else 0):
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                self._stopped = True

    def _decode(self, run: Run, moments: list[Moment], before: Future[_Outcome] | None) -> _Outcome:
        work = (before and before.result().unfinished) or self._begin(run, moments)
        decoder, damaged_before = work.decoder, work.decoder.damaged
        for moment in moments:
            work.owed.setdefault(run.coded[moment.position].time, []).append(moment.time)
        frames: list[Frame] = []
        for coded in run.coded[: self._packets_needed(run, moments)]:
            if self._stopped:
                break
            frames += self._owed(work, decoder.feed(coded, coded.time in work.owed))
            report(self._done)
        if run.continues:
            overdue = [time for time in work.owed if time < run.start]
        else:
            frames += self._owed(work, decoder.drain())
            overdue = list(work.owed)
        missed = sorted(time for due in overdue for time in work.owed.pop(due))
        damaged = decoder.damaged - damaged_before
        if not run.continues:
            self._idle.put(decoder)
            if not (run.keyed or before or run.last):
                # A recording that begins between key frames has nothing to show until the first.
                missed, damaged = [], 0
        return _Outcome(frames, missed, damaged, work if run.continues else None)

    def _begin(self, run: Run, moments: list[Moment]) -> _Work:
        try:
            decoder = self._idle.get_nowait()
        except queue.Empty:
            decoder = Decoder(self._track)
        # dav1d is told once which frames to skip, and not packet by packet.
        references_only = (
            self._track.is_av1
            and not run.continues
            and {moment.position for moment in moments} <= references(self._track, run)
        )
        # What can't be split at key frames is left to the codec's own threads.
        threads = self._threads if run.continues else 1
        decoder.restart(run, self._unfiltered(run, moments), references_only, threads)
        return _Work(decoder, {})

    def _unfiltered(self, run: Run, moments: list[Moment]) -> str:
        if not self._shrinks or run.continues:
            return "default"
        if self._packets_needed(run, moments) == 1:
            return "all"
        bits = 8 * sum(coded.packet.size for coded in run.coded) / len(run.coded)
        return "nokey" if bits > ROUGH_BITS * self._kept_pixels else "default"

    def _packets_needed(self, run: Run, moments: list[Moment]) -> int:
        if run.continues:
            return len(run.coded)
        last = max((moment.position for moment in moments), default=0)
        if self._track.counted and last:
            last += self._track.codec.reorder_depth + LEADING_FRAMES
        return last + 1

    def _owed(self, work: _Work, decoded: list[Decoded]) -> Iterator[Frame]:
        for due, frame in decoded:
            if times := work.owed.pop(due, None):
                pixels = work.decoder.picture(frame, self._side)
                yield from (Frame(max(0.0, time), pixels, self._track.number) for time in times)
