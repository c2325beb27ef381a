"""A sound track's packets, turned into long pieces of 8 kHz mono on the clock of the pictures."""

import av
import numpy as np
from av.audio.fifo import AudioFifo
from av.audio.frame import AudioFrame, format_dtypes
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream

from seenit.media import limits
from seenit.media.base import SOUND_RATE, OnSound, Sound
from seenit.media.container import LONGEST_GAP, Container, Packet
from seenit.media.tracks import Timeline

PIECE_SECONDS = 10
DRIFT = 0.1
"""Timestamps may stray this far from the count of samples before a new piece has to start."""
GAPLESS = ("flac", "ogg")
"""Their timestamps count samples, so a gap is damage that the demuxer stepped over."""
STEP_BACK = 1.0
SAME_JUMP = 2.0
"""Sound and pictures whose clocks jumped by amounts this close jumped together."""
INVERTED = 2.0
"""Where two channels' difference has this many times the power of their sum, one is upside down."""
STRIDE = 31
"""One sample in so many is enough to tell that."""


class SoundDecoder:
    def __init__(
        self,
        container: Container,
        stream: AudioStream,
        number: int,
        on_sound: OnSound,
        pictures: Timeline | None,
    ) -> None:
        self._codec, self._tick = stream.codec_context, float(stream.time_base)
        self._codec.thread_count = 1
        self._origin, self._streamed = container.origin(stream), container.streamed
        self._number, self._on_sound, self._pictures = number, on_sound, pictures
        self._gapless = container.format in GAPLESS
        self._shift = self._given = 0.0
        self._shape: tuple[int, str, int] | None = None
        self._fifo, self._resampler = AudioFifo(), AudioResampler()
        self._failures = 0
        self.end = 0.0
        self.heard = False
        self.damaged = 0

    def hear(self, packet: Packet) -> None:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self._failures += 1
            return
        # Recordings start and stop inside a packet, and MP3 files end with tags.
        self.damaged += self._failures if self.heard else 0
        self._failures = 0
        for frame in frames:
            self._add(frame)

    def finish(self) -> None:
        self.damaged += self._failures if self._failures > 2 else 0
        self._end_stretch()

    def _add(self, frame: AudioFrame) -> None:
        rate = frame.sample_rate
        time = self.end if frame.pts is None else self._time(frame.pts * self._tick - self._origin)
        shape = rate, frame.format.name, frame.layout.nb_channels
        if shape != self._shape or abs(time - self.end) > DRIFT:
            self.damaged += self._gapless and self.heard and time > self.end + DRIFT
            self._end_stretch()
            self._shape, self.end, self._given = shape, time, time
            self._resampler = AudioResampler("flt", "mono", SOUND_RATE, threads=1)
        frame.pts = None
        try:
            self._fifo.write(frame)
        except ValueError:
            # The same number of channels, in other places.
            self._shape = None
            return
        self.end += frame.samples / rate
        self.heard = True
        if self._fifo.samples > PIECE_SECONDS * rate:
            self._give(self._fifo.read())

    def _time(self, stamp: float) -> float:
        with_pictures = self._pictures.shift if self._pictures else self._shift
        step = stamp + self._shift - self.end
        if self.heard and (step < -STEP_BACK or (self._streamed and step > LONGEST_GAP)):
            # Sound that comes back where the pictures now are has only paused.
            paused = self._pictures and abs(self.end + step - self._pictures.end) < SAME_JUMP
            self._shift -= 0 if paused and step > 0 else step
        if with_pictures and abs(with_pictures - self._shift) < SAME_JUMP:
            self._shift = with_pictures
        return stamp + self._shift

    def _end_stretch(self) -> None:
        if self._fifo.samples:
            self._give(self._fifo.read())
        if self._fifo.samples_written:
            self._give(None)
        self._fifo = AudioFifo()

    def _give(self, frame: AudioFrame | None) -> None:
        limits.check_duration(self.end)
        if frame and frame.layout.nb_channels == 2:
            _put_in_phase(frame)
        try:
            pieces = self._resampler.resample(frame)
        except av.FFmpegError:
            self.damaged += 1
            return
        for piece in pieces:
            early = max(0, round(-self._given * SOUND_RATE))
            if len(samples := piece.to_ndarray()[0, early:]):
                self._on_sound(Sound(max(0.0, self._given), samples, self._number))
            self._given += piece.samples / SOUND_RATE


def _put_in_phase(frame: AudioFrame) -> None:
    """Stereo with one channel inverted sounds much the same, but its mono mix is near silence."""
    dtype = format_dtypes.get(frame.format.name, "i8")  # PyAV's table lacks 64-bit whole numbers.
    planes = [np.frombuffer(plane, dtype) for plane in frame.planes]  # type: ignore[call-overload]
    channels = planes if frame.format.is_planar else (planes[0][::2], planes[0][1::2])
    left, right = (channel[: frame.samples] for channel in channels)
    # Files of floating-point samples can hold anything.
    with np.errstate(all="ignore"):
        one, other = left[::STRIDE].astype(float), right[::STRIDE].astype(float)
        if np.var(one - other) > INVERTED * np.var(one + other):
            # Negating the lowest whole number would overflow.
            right[:] = -right if right.dtype.kind == "f" else ~right
