"""Packets in, timed frames out, doing no more work than the frames that are needed take."""

import heapq
from typing import NamedTuple, cast

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from seenit.arrays import Pixels
from seenit.media import limits, vp9
from seenit.media.scaling import Scaler
from seenit.media.tracks import Coded, Run, Track

TICKS = 1_000_000
PIXELS_IN_DECODERS = 70_000_000
"""Each decoder holds up to 16 frames, so large frames get fewer threads."""
MOST_THREADS = 16


def affordable_threads(track: Track, threads: int) -> int:
    width, height = track.geometry.stored
    return max(1, min(threads, MOST_THREADS, PIXELS_IN_DECODERS // (width * height or 1)))


class Decoded(NamedTuple):
    time: float
    frame: VideoFrame


class _Setup(NamedTuple):
    """What can't be changed once a codec is open."""

    extradata: bytes | None
    unfiltered: str
    references_only: bool
    threads: int


class Decoder:
    """For one thread at a time."""

    _codec: VideoCodecContext

    def __init__(self, track: Track) -> None:
        self._track = track
        self._scaler = Scaler(track.geometry)
        self._setup: _Setup | None = None
        self._slots: list[float] = []
        self._start = 0.0
        self._edits = False
        self.damaged = 0
        """Packets and frames with errors, since the last restart."""

    def restart(
        self, run: Run, unfiltered: str = "default", references_only: bool = False, threads: int = 1
    ) -> None:
        """Get ready for the run's first packet. `unfiltered` is FFmpeg's `skip_loop_filter`."""
        setup = _Setup(run.extradata, unfiltered, references_only, threads)
        if setup == self._setup:
            self._codec.flush_buffers()
        else:
            self._codec, self._setup = self._new_codec(setup), setup
        self._edits = unfiltered != "default" and self._track.codec.name == "vp9"
        self._slots.clear()
        self._start, self.damaged = run.start, 0

    def _new_codec(self, setup: _Setup) -> VideoCodecContext:
        model = self._track.codec
        codec = cast(VideoCodecContext, av.CodecContext.create(model.codec, "r"))
        codec.extradata = setup.extradata
        codec.width, codec.height = model.width, model.height
        codec.bits_per_coded_sample = model.bits_per_coded_sample
        codec.reorder_depth = model.reorder_depth
        codec.color_range, codec.colorspace = model.color_range, model.colorspace
        codec.color_primaries, codec.color_trc = model.color_primaries, model.color_trc
        if model.format:
            codec.format = model.format
        codec.codec_tag = model.codec_tag
        codec.thread_count, codec.thread_type = setup.threads, "FRAME"
        codec.options = {
            "max_pixels": str(limits.VIDEO_PIXELS),
            "skip_loop_filter": setup.unfiltered,
        }
        if self._track.is_av1:
            codec.options["filmgrain"] = "0"
        if setup.references_only:
            codec.skip_frame = "NONREF"
        return codec

    def feed(self, coded: Coded, needed: bool) -> list[Decoded]:
        """A picture that isn't needed is decoded only if others refer to it."""
        if self._track.counted:
            heapq.heappush(self._slots, coded.time)
        elif not self._track.is_av1:
            # BIDIR would be faster, but x264 and x265 predict from B-frames.
            self._codec.skip_frame = "DEFAULT" if needed else "NONREF"
        packet = av.Packet(vp9.unfiltered(bytes(coded.packet))) if self._edits else coded.packet
        packet.pts, packet.dts = round(coded.time * TICKS), None
        try:
            return self._timed(self._codec.decode(packet))
        except av.FFmpegError:
            # In an open group of pictures, those shown before the key frame lack their references.
            self.damaged += coded.time >= self._start
            if self._slots:
                heapq.heappop(self._slots)
            return []

    def drain(self) -> list[Decoded]:
        """The frames that were held back for reordering. Only `restart` may follow."""
        try:
            return self._timed(self._codec.decode(None))
        except av.FFmpegError:
            self.damaged += 1
            return []

    def _timed(self, frames: list[VideoFrame]) -> list[Decoded]:
        decoded = []
        for frame in frames:
            time = heapq.heappop(self._slots) if self._slots else (frame.pts or 0) / TICKS
            if time >= self._start:
                self.damaged += frame.is_corrupt
                decoded.append(Decoded(time, frame))
        return decoded

    def picture(self, frame: VideoFrame, side: int) -> Pixels:
        return self._scaler.picture(frame, side, float(self._codec.sample_aspect_ratio or 1))
