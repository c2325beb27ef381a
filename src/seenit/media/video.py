"""Video and sound files, which FFmpeg reads."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from seenit.errors import UnreadableError
from seenit.media import limits
from seenit.media.base import Frame, Media, OnSound, Wanted
from seenit.media.container import Container
from seenit.media.listening import SoundDecoder
from seenit.media.planning import plan
from seenit.media.playback import Player
from seenit.media.sampling import Sampler
from seenit.media.sweep import Sweep
from seenit.media.tracks import Timeline, Track
from seenit.media.truncation import ends_in_zeros, is_truncated

SHORTFALL_SECONDS = 1.0
SHORTFALL_SHARE = 0.01
"""Headers are often a little off. Falling short of one by more than both of these is damage."""
EXACT, EXACT_SHORTFALL = ("flac", "mp3"), 0.1
"""These headers count the samples or the frames. A file that ends in zeros is held to that too."""


class Recording(Media):
    def __init__(self, container: Container) -> None:
        self._container = container
        pictures, sounds = container.picture_streams(), container.sound_streams()
        self._stated = container.stated_duration
        limits.check_duration(self._stated or 0)
        readable = [stream for stream in pictures if stream.codec_context]
        self._tracks = [Track(container, stream, n) for n, stream in enumerate(readable)]
        self._sounds = [stream.index for stream in sounds if stream.codec_context]
        self._unknown = len(pictures) + len(sounds) - len(self._tracks) - len(self._sounds)
        if not self._tracks and not self._sounds:
            raise UnreadableError("it has no video or sound that seenit can decode")
        self.kind = "video" if self._tracks else "sound"
        self.width, self.height = self._tracks[0].geometry.shown if self._tracks else (0, 0)
        self.problems = []
        self._duration = None if container.streamed else self._stated
        self._players: dict[int, Player] = {}
        self._player_threads = 1

    @property
    def duration(self) -> float:
        if self._duration is None:
            with closing(Container(self._container.path)) as container:
                sweep = Sweep(container, {}, quiet=True)
                timelines = [Timeline(track) for track in self._tracks[:1]]
                if timelines:
                    deque(timelines[0].runs(sweep.packets(self._tracks[0].index)), 0)
                else:
                    deque(sweep.packets(None), 0)
                self._duration = _end(sweep, timelines, [])
        return self._duration

    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: OnSound | None = None
    ) -> Iterator[Frame]:
        container = self._container
        container.rewind()
        timelines = [Timeline(track) for track in self._tracks]
        samplers = [Sampler(t, side, threads, partial(self._share, t)) for t in self._tracks]
        sounds = self._sound_decoders(on_sound, timelines)
        sweep = Sweep(container, sounds)
        if not timelines:
            deque(sweep.packets(None), 0)
        seen = False
        for track, timeline, sampler in zip(self._tracks, timelines, samplers, strict=True):
            if track.number:
                container.rewind()
            packets = (container if track.number else sweep).packets(track.index)
            planned = plan(track, timeline.runs(packets), interval)
            for frame in sampler.frames(planned, partial(self._rescue, track, side)):
                seen = True
                yield frame
        if not seen and not any(sound.heard for sound in sounds.values()):
            raise UnreadableError("none of it can be decoded; it is damaged or encrypted")
        self._duration = _end(sweep, timelines, list(sounds.values()))
        damaged = container.errors + sweep.holes + sum(each.damaged for each in samplers)
        damaged += sum(each.damaged for each in sounds.values())
        missed = [time for sampler in samplers for time in sampler.missed]
        self.problems = list(self._problems(sweep, damaged, missed))
        # How damage is concealed depends on the threads, and no result may.
        self._player_threads = 1 if self.problems else threads

    def _sound_decoders(
        self, on_sound: OnSound | None, timelines: list[Timeline]
    ) -> dict[int, SoundDecoder]:
        # With no pictures, only decoding the sound can tell whether the file is whole.
        if not on_sound and timelines:
            return {}
        container, pictures = self._container, next(iter(timelines), None)
        streams = [stream for stream in container.av.streams.audio if stream.index in self._sounds]
        return {
            stream.index: SoundDecoder(
                container, stream, number, on_sound or (lambda _: None), pictures
            )
            for number, stream in enumerate(streams)
        }

    def _share(self, track: Track) -> float:
        return (track.number + self._container.share_read) / len(self._tracks)

    def _rescue(self, track: Track, side: int, times: list[float]) -> Iterator[Frame]:
        return self.frames(times[0], times[-1], side, track.number, set(times).__contains__)

    def _problems(self, sweep: Sweep, damaged: int, missed: list[float]) -> Iterator[str]:
        stated, reached = self._stated or 0.0, max(sweep.last_timestamp, self.duration)
        slack = max(SHORTFALL_SECONDS, SHORTFALL_SHARE * stated)
        if self._container.format in EXACT or ends_in_zeros(self._container.path):
            slack = EXACT_SHORTFALL
        if stated - reached > slack:
            yield f"it is cut short: only {self.duration:.1f} s of {stated:.1f} s are there"
        elif sweep.stopped_short or is_truncated(self._container.path, self._container.format):
            yield f"it is cut short after {self.duration:.1f} s"
        if damaged:
            yield f"{damaged} damaged packet{' was' if damaged == 1 else 's were'} skipped"
        if missed:
            yield f"some pictures can't be decoded, the first at {max(0, min(missed)):.1f} s"
        if self._unknown:
            yield f"{self._unknown} of its tracks can't be decoded: the codec is unknown"
        if late := self._container.late_tracks():
            yield f"{late} of its tracks can't be read, as they are missing from its start"

    def frames(
        self, start: float, end: float, side: int, track: int = 0, wanted: Wanted | None = None
    ) -> Iterator[Frame]:
        if not 0 <= track < len(self._tracks):
            return iter(())
        if track not in self._players:
            self._players[track] = Player(
                self._container.path, self._tracks[track], self._player_threads
            )
        return self._players[track].frames(start, end, side, wanted)

    def close(self) -> None:
        for player in self._players.values():
            player.close()
        self._container.close()


def _end(sweep: Sweep, timelines: list[Timeline], sounds: list[SoundDecoder]) -> float:
    ends = [timeline.end for timeline in timelines] + [sound.end for sound in sounds]
    if not sounds and sweep.sound_end:
        ends.append(sweep.sound_end + (timelines[0].shift if timelines else 0))
    return round(max([0.0, *ends]), 6)
