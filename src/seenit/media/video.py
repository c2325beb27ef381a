"""Video and sound files, which FFmpeg reads."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from seenit.errors import UnreadableError
from seenit.media import limits
from seenit.media.base import Frame, Media, OnSound, Wanted
from seenit.media.container import Container, Packet
from seenit.media.listening import Listener
from seenit.media.planning import plan
from seenit.media.playback import Player
from seenit.media.sampling import Sampler
from seenit.media.tracks import Timeline, Track
from seenit.media.truncation import is_truncated
from seenit.workers import report

SHORTFALL_SECONDS = 1.0
SHORTFALL_SHARE = 0.01
"""Headers are often a little off. Falling short of one by more than both of these is damage."""


class Recording(Media):
    def __init__(self, container: Container) -> None:
        self._container, self._path = container, container.path
        pictures, sounds = container.picture_streams(), container.sound_streams()
        if not pictures and not sounds:
            raise UnreadableError("it has no video or sound track")
        self._stated = container.stated_duration
        limits.check_duration(self._stated or 0)
        readable = [stream for stream in pictures if stream.codec_context]
        self._tracks = [Track(container, stream, n) for n, stream in enumerate(readable)]
        self._sounds = [stream.index for stream in sounds if stream.codec_context]
        self._unknown = len(pictures) + len(sounds) - len(self._tracks) - len(self._sounds)
        if not self._tracks and not self._sounds:
            raise UnreadableError("it is in a codec that seenit can't decode")
        self.kind = "video" if self._tracks else "sound"
        self.width, self.height = self._tracks[0].geometry.shown if self._tracks else (0, 0)
        self.problems = []
        self._duration = None if container.streamed else self._stated
        self._players: dict[int, Player] = {}

    @property
    def duration(self) -> float:
        if self._duration is None:
            self._duration = _measure(self._path, self._tracks)
        return self._duration

    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: OnSound | None = None
    ) -> Iterator[Frame]:
        container = self._container
        container.rewind()
        container.errors = 0
        timelines = [Timeline(track) for track in self._tracks]
        # With no pictures, only decoding the sound can tell whether the file is whole.
        listeners = self._listeners(on_sound or (None if timelines else _ignore), timelines)
        first = _Pass(container, listeners)
        samplers: list[Sampler] = []
        seen = False
        if not timelines:
            deque(first.packets(None), 0)
        for timeline in timelines:
            track = timeline.track
            if track.number:
                container.rewind()
            packets = container.packets(track.index) if track.number else first.packets(track.index)
            samplers.append(Sampler(track, side, threads, partial(self._share, track)))
            planned = plan(track, timeline.runs(packets), interval)
            for frame in samplers[-1].frames(planned, partial(self._rescue, track, side)):
                seen = True
                yield frame
        if not seen and not any(listener.heard for listener in listeners.values()):
            raise UnreadableError("none of it can be decoded; it is damaged or encrypted")
        ends = [timeline.end for timeline in timelines] + [each.end for each in listeners.values()]
        shift = timelines[0].shift if timelines else 0.0
        self._duration = max(*ends, 0 if listeners else first.sound_end() + shift)
        self.problems = self._problems(first, samplers, list(listeners.values()))

    def _listeners(
        self, on_sound: OnSound | None, timelines: list[Timeline]
    ) -> dict[int, Listener]:
        container, pictures = self._container, next(iter(timelines), None)
        streams = [stream for stream in container.av.streams.audio if stream.index in self._sounds]
        return {
            stream.index: Listener(container, stream, number, on_sound, pictures)
            for number, stream in enumerate(streams)
            if on_sound
        }

    def _share(self, track: Track) -> float:
        return (track.number + self._container.share_read) / len(self._tracks)

    def _rescue(self, track: Track, side: int, times: list[float]) -> Iterator[Frame]:
        return self.frames(times[0], times[-1], side, track.number, set(times).__contains__)

    def _problems(
        self, first: "_Pass", samplers: list[Sampler], listeners: list[Listener]
    ) -> list[str]:
        problems = []
        stated, reached = self._stated or 0.0, max(first.reached(), self.duration)
        if stated - reached > max(SHORTFALL_SECONDS, SHORTFALL_SHARE * stated):
            problems.append(
                f"it is cut short: only {self.duration:.1f} s of {stated:.1f} s are there"
            )
        elif is_truncated(self._path, self._container.format):
            problems.append(f"it is cut short after {self.duration:.1f} s")
        damaged = self._container.errors + first.holes
        damaged += sum(each.damaged for each in samplers) + sum(each.damaged for each in listeners)
        if damaged:
            problems.append(
                f"{damaged} damaged packet{' was' if damaged == 1 else 's were'} skipped"
            )
        if missed := [time for sampler in samplers for time in sampler.missed]:
            problems.append(f"some pictures from {max(0, min(missed)):.1f} s on can't be decoded")
        if self._unknown:
            problems.append(f"{self._unknown} of its tracks can't be decoded: the codec is unknown")
        return problems

    def frames(
        self, start: float, end: float, side: int, track: int = 0, wanted: Wanted | None = None
    ) -> Iterator[Frame]:
        if not 0 <= track < len(self._tracks):
            return iter(())
        if track not in self._players:
            self._players[track] = Player(self._path, self._tracks[track])
        return self._players[track].frames(start, end, side, wanted)

    def close(self) -> None:
        for player in self._players.values():
            player.close()
        self._container.close()


class _Pass:
    """One reading of every packet in the file, which feeds the listeners on its way."""

    def __init__(self, container: Container, listeners: dict[int, Listener]) -> None:
        self._container, self._listeners = container, listeners
        self._ends: dict[int, float] = {}
        self._sound_end = 0.0
        self.holes = 0

    def packets(self, index: int | None) -> Iterator[Packet]:
        container, stamps = self._container, {}
        for count, packet in enumerate(container.packets()):
            if packet.pts is not None:
                stamps[packet.stream_index] = packet.pts + (packet.duration or 0)
            if packet.stream_index == index:
                yield packet
            elif listener := self._listeners.get(packet.stream_index):
                listener.hear(packet)
            if not count % 64:
                report(container.share_read)
        for listener in self._listeners.values():
            listener.finish()
        for number, stamp in stamps.items():
            stream = container.av.streams[number]
            self._ends[number] = end = stamp * float(stream.time_base)
            if stream.type == "audio":
                self._sound_end = max(self._sound_end, end - container.origin(stream))

    def reached(self) -> float:
        return max(self._ends.values(), default=0.0)

    def sound_end(self) -> float:
        return self._sound_end


def _measure(path: Path, tracks: list[Track]) -> float:
    """The duration by the packets, which are not decoded."""
    with closing(Container(path)) as container:
        reading = _Pass(container, {})
        if not tracks:
            deque(reading.packets(None), 0)
            return reading.sound_end()
        timeline = Timeline(tracks[0])
        deque(timeline.runs(reading.packets(tracks[0].index)), 0)
        return max(timeline.end, reading.sound_end() + timeline.shift)


def _ignore(_: object) -> None:
    pass
