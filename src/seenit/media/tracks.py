"""A video track's packets, put on the clock of playback and cut into runs that decode alone."""

import bisect
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from av.packet import PacketSideData
from av.video.stream import VideoStream

from seenit.media import limits
from seenit.media.base import showings
from seenit.media.container import LONGEST_GAP, RAW_VIDEO, Container, Packet, start_of
from seenit.media.scaling import Geometry

USUAL_RATE = 25
RUN_SECONDS = 20.0
RUN_BYTES = 48 << 20
RUN_PACKETS = 5000
"""A group of pictures that is longer than any of these is cut, to bound memory."""
WITHOUT_SHOW_TIMES = {"avi", "asf", "mpeg", *RAW_VIDEO}
FREELY_REORDERED = {"h264", "hevc", "vvc"}
PACKED = rb"DivX\d+(b|Build)\d+p"
"""DivX and Xvid can put a B-frame in the packet of the P-frame before it."""


class Coded(NamedTuple):
    """One picture before decoding."""

    time: float
    packet: Packet
    shown: bool
    """False for what an edit list leaves out, which later pictures may still need."""


class Moment(NamedTuple):
    time: float
    position: int
    """Which of the run's packets is on screen."""


class Bookmark(NamedTuple):
    """Where a key frame is, in a file that can't be sought by time."""

    time: float
    position: int
    size: int
    offset: float


@dataclass(frozen=True)
class Run:
    """Packets in decoding order, from one key frame up to the next."""

    coded: list[Coded]
    end: float
    """When the next run's first packet is shown, or the track ends."""
    extradata: bytes | None
    continues: bool
    """It was cut short, and the next run needs the same decoder."""
    last: bool

    @property
    def start(self) -> float:
        return self.coded[0].time

    @property
    def keyed(self) -> bool:
        return self.coded[0].packet.is_keyframe

    def moments(self) -> list[Moment]:
        """What is shown when, in time order."""
        shown = sorted(Moment(c.time, i) for i, c in enumerate(self.coded) if c.shown)
        ends = [*(moment.time for moment in shown[1:]), self.end]
        return [
            Moment(time, position)
            for (start, position), end in zip(shown, ends, strict=False)
            for time in showings(start, end)
        ]


class Track:
    """What is known of one video stream. It outlives the container that it was read from."""

    def __init__(self, container: Container, stream: VideoStream, number: int) -> None:
        codec = stream.codec_context
        limits.check_pixels(codec.width, codec.height, limits.VIDEO_PIXELS)
        self.number, self.index, self.codec = number, stream.index, codec
        self.is_av1 = codec.name == "libdav1d"
        self.geometry = Geometry.of(stream)
        self.streamed = container.streamed
        self.tick = float(stream.time_base)
        self.frame_seconds = 1 / float(stream.guessed_rate or USUAL_RATE)
        self.origin = container.origin(stream)
        start = start_of(stream)
        self.start = 0.0 if start is None else start - self.origin
        hides_order = codec.name in FREELY_REORDERED or re.search(PACKED, codec.extradata or b"")
        self.counted = bool(
            container.format in WITHOUT_SHOW_TIMES and hides_order and codec.reorder_depth
        )
        """Packets tell only the order of decoding, so frames are timed as they come out."""
        self.bookmarks: list[Bookmark] = []
        self.jumps = False
        self.paletted = codec.pix_fmt == "pal8"
        self.palette: PacketSideData | None = None

    def bookmark_before(self, time: float) -> Bookmark | None:
        index = bisect.bisect_right(self.bookmarks, time, key=lambda bookmark: bookmark.time)
        return self.bookmarks[index - 1] if index else None


class Timeline:
    """One reader's clock for a track. Where timestamps jump, playback carries straight on."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self._extradata = track.codec.extradata
        self.restart()

    def restart(self, bookmark: Bookmark | None = None) -> None:
        """Expect the bookmarked packet, or else one with a timestamp that no jump came before."""
        track = self.track
        self._offset = bookmark.offset if bookmark else -track.origin
        self._next = bookmark.time if bookmark else track.start
        self._pinned = bool(bookmark) or (track.streamed and track.counted)
        self._latest = self._decoded = -math.inf
        self.end = 0.0
        self.shift = 0.0
        """Seconds that jumps have added to the timestamps."""

    def runs(self, packets: Iterable[Packet]) -> Iterator[Run]:
        run: list[Coded] = []
        size = position = 0
        for packet in packets:
            if self.track.streamed and packet.pos is not None:
                # Where streams were joined, the first one's last packet comes at the very end.
                if packet.pos < position:
                    continue
                position = packet.pos
            coded = self._timed(packet)
            limits.check_duration(coded.time)
            key = packet.is_keyframe
            if run and (key or self._is_full(run, size, coded)):
                end = max(coded.time, *(c.time for c in run if c.shown), run[0].time)
                yield Run(run, end, self._extradata, continues=not key, last=False)
                run, size = [], 0
            self._carry_palette(packet)
            if key:
                self._note_key(coded)
            run.append(coded)
            size += packet.size
        if run:
            yield Run(run, self.end, self._extradata, continues=False, last=True)

    def _is_full(self, run: list[Coded], size: int, coming: Coded) -> bool:
        seconds = coming.time - run[0].time
        fullness = max(size / RUN_BYTES, len(run) / RUN_PACKETS, seconds / RUN_SECONDS)
        # Cutting before a P-frame keeps all of one run's pictures before the next one's.
        return fullness > (1 if coming.time >= self._latest else 2)

    def _carry_palette(self, packet: Packet) -> None:
        """Demuxers send it once, and any key frame may be the first that a decoder sees."""
        if self.track.paletted:
            if packet.has_sidedata("palette"):
                self.track.palette = packet.get_sidedata("palette")
            elif self.track.palette and packet.is_keyframe:
                packet.set_sidedata(self.track.palette)

    def _note_key(self, coded: Coded) -> None:
        packet, bookmarks = coded.packet, self.track.bookmarks
        if packet.has_sidedata("new_extradata"):
            self._extradata = bytes(packet.get_sidedata("new_extradata"))
        is_new = not bookmarks or coded.time > bookmarks[-1].time + 0.5
        if self.track.streamed and is_new and packet.pos is not None:
            bookmarks.append(Bookmark(coded.time, packet.pos, packet.size, self._offset))

    def _timed(self, packet: Packet) -> Coded:
        track, shown = self.track, not packet.is_discard
        stamp = packet.dts if track.counted or packet.pts is None else packet.pts
        time = self._next
        if stamp is not None:
            if self._pinned:
                self._offset = time - stamp * track.tick
            time = stamp * track.tick + self._offset
            if shown and self._jumped(packet, time):
                track.jumps = True
                self._offset += self.end - time
                self.shift += self.end - time
                time = self.end
            elif track.counted and time < self._latest + track.frame_seconds / 4:
                time = self._latest + track.frame_seconds / 2
        # Sums of floats differ with where the reading began, and times have to agree.
        self._next = time + ((packet.duration or 0) * track.tick or track.frame_seconds)
        self._pinned = False
        time = round(time, 6)
        if shown:
            self._latest, self.end = max(self._latest, time), max(self.end, self._next)
        return Coded(time, packet, shown and time > -track.frame_seconds / 2)

    def _jumped(self, packet: Packet, time: float) -> bool:
        before = self._decoded
        if packet.dts is not None:
            self._decoded = packet.dts * self.track.tick
        if self._latest == -math.inf:
            return False
        # Other frames may be shown before ones that were decoded earlier; a key frame never is.
        behind = packet.is_keyframe and time < self._latest - 2 * self.track.frame_seconds
        ahead = self.track.streamed and time > self.end + LONGEST_GAP
        return behind or ahead or self._decoded < before - 1
