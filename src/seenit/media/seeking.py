"""Get a demuxer to the key frame before a time, with the clock still right."""

import itertools
from collections.abc import Iterator

from seenit.media.container import Container, Packet
from seenit.media.tracks import Bookmark, Run, Timeline, Track

STEPS_BACK = (0.0, 1.0, 5.0, 30.0)
"""Demuxers may land after the time that they were asked for."""
PROGRAM_STREAM_LEAD = 1 << 14
"""Its frames start anywhere in a packet, and the first piece after a seek takes the timestamp."""


class Seeker:
    def __init__(self, container: Container, track: Track) -> None:
        self._container, self._track = container, track
        self._timeline = Timeline(track)

    def runs_from(self, time: float) -> Iterator[Run]:
        """Runs from one that starts at or before `time`, or else from the first."""
        if time > self._track.start + 2 * self._track.frame_seconds:
            for packets in self._attempts(time):
                runs = self._timeline.runs(packets)
                if (first := next(runs, None)) and first.keyed and first.start <= time:
                    return itertools.chain([first], runs)
        self._container.rewind()
        self._timeline = Timeline(self._track)
        return self._timeline.runs(self._container.packets(self._track.index))

    def _attempts(self, time: float) -> Iterator[Iterator[Packet]]:
        container, track = self._container, self._track
        if track.streamed:
            bookmark = track.bookmark_before(time)
            early = PROGRAM_STREAM_LEAD if container.format == "mpeg" else 0
            if bookmark and container.seek(max(0, bookmark.position - early), track.index, True):
                self._timeline.restart(bookmark)
                yield self._packets_from(bookmark)
        elif not track.jumps:
            for step in STEPS_BACK:
                stamp = round((time - step + track.origin) / track.tick)
                if step < time and container.seek(stamp, track.index):
                    self._timeline.restart()
                    packets = container.packets(track.index)
                    yield itertools.dropwhile(lambda packet: not packet.is_keyframe, packets)

    def _packets_from(self, bookmark: Bookmark) -> Iterator[Packet]:
        packets = self._container.packets(self._track.index)
        for packet in packets:
            if (packet.pos, packet.size) == (bookmark.position, bookmark.size):
                return itertools.chain([packet], packets)
            if (packet.pos or 0) > bookmark.position:
                break
        return iter(())
