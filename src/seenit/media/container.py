"""An FFmpeg demuxer that reads one file and nothing else."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import av
import av.logging
from av.audio.stream import AudioStream
from av.stream import Discard, Disposition, Stream
from av.video.stream import VideoStream

from seenit.errors import UnreadableError
from seenit.media import limits
from seenit.media.formats import DEMUXERS
from seenit.media.walking import cause, open_file
from seenit.workers import report

Packet: TypeAlias = "av.Packet[Any]"

OPTIONS = {"protocol_whitelist": "none", "format_whitelist": DEMUXERS}
# Transport streams that were joined may number their tracks differently.
FORMAT_OPTIONS = {"mpegts": {"merge_pmt_versions": "1"}}
"""PyAV warns of an option that the demuxer lacks, so these wait until the format is known."""
BYTES_A_READ = 1 << 17
ERRORS_IN_A_ROW = 100
RAW_VIDEO = {
    "h264",
    "hevc",
    "vvc",
    "av1",
    "obu",
    "m4v",
    "mpegvideo",
    "vc1",
    "h263",
    "mjpeg",
    "jpeg_pipe",
}
STREAMED = {"mpegts", "mpeg", "flv", "live_flv", "mpjpeg", *RAW_VIDEO}
"""Formats with no index and no length, whose clocks may start anywhere and jump."""
COVER_CODECS = {"mjpeg", "png", "bmp", "gif", "webp", "tiff"}
LONGEST_GAP = 10.0
"""In such a format, a longer step forward is a new clock and not a pause."""
PRIMING = 0.2
"""Sound encoders put up to this many seconds before time zero."""


class UnknownFormatError(UnreadableError):
    """No demuxer can open the file."""


class _Nameless:
    """A file without its name, which FFmpeg would take as a hint or as a pattern of other files."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._file = file.read, file.tell, file

    def seek(self, offset: int, whence: int = 0) -> int:
        # A damaged index can point anywhere, which is the demuxer's error to handle.
        try:
            return self._file.seek(offset, whence)
        except OSError:
            return -1


class Container:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = open_file(path)
        self.size = path.stat().st_size
        self.errors = 0
        self.format = ""
        try:
            self._open()
            self.format = self.av.format.name.split(",")[0]
            if self.format in FORMAT_OPTIONS:
                self._reopen()
        except BaseException:
            self.file.close()
            raise
        self.streamed = self.format in STREAMED

    def _open(self) -> None:
        try:
            self.av = av.open(
                _Nameless(self.file),
                "r",
                options={"max_pixels": str(limits.VIDEO_PIXELS), "threads": "1"},
                container_options=OPTIONS | FORMAT_OPTIONS.get(self.format, {}),
                buffer_size=BYTES_A_READ,
            )
        except av.FFmpegError as error:
            raise UnknownFormatError(str(error.strerror)) from error
        except OSError as error:
            raise UnreadableError(cause(error)) from error
        self._at_start = True

    def rewind(self) -> None:
        """Not every demuxer can seek, but each can be opened again."""
        if not self._at_start:
            self._reopen()

    def _reopen(self) -> None:
        self.av.close()
        self.file.seek(0)
        self._open()

    def seek(self, offset: int, index: int, in_bytes: bool = False) -> bool:
        self._at_start = False
        try:
            self.av.seek(offset, stream=self.av.streams[index], unsupported_byte_offset=in_bytes)
        except av.FFmpegError:
            return False
        return True

    def packets(self, only: int | None = None) -> Iterator[Packet]:
        """Packets from here on, of one stream or of all. Those that can't be read are counted."""
        self._at_start = False
        for stream in self.av.streams:
            stream.discard = Discard.default if only in (None, stream.index) else Discard.all
        failures = 0
        while failures < ERRORS_IN_A_ROW:
            try:
                for packet in self.av.demux(streams=() if only is None else only):
                    if packet.size:
                        failures = 0
                        yield packet
            except av.FFmpegError:
                failures += 1
                self.errors += failures == 1
            except OSError as error:
                raise UnreadableError(cause(error)) from error
            else:
                return

    @property
    def share_read(self) -> float:
        return min(1.0, self.file.tell() / self.size)

    def picture_streams(self) -> list[VideoStream]:
        """Video without cover art, and what a player would show first."""
        streams = [
            s for s in self.av.streams.video if Disposition.attached_pic not in s.disposition
        ]
        limits.check_count(len(streams), limits.PICTURE_TRACKS, "video tracks")
        # Looking for covers opens the file again, which makes new stream objects.
        real = {stream.index for stream in streams} - self._unflagged_covers(streams)
        streams = [stream for stream in self.av.streams.video if stream.index in real]
        return sorted(streams, key=lambda stream: Disposition.default not in stream.disposition)

    def _unflagged_covers(self, streams: list[VideoStream]) -> set[int]:
        """Tracks of a single still, beside a track of real video."""
        counts = {s.index: 0 for s in streams if s.codec_context and s.name in COVER_CODECS}
        if len(streams) < 2 or not counts:
            return set()
        for packet in self.packets():
            if packet.stream_index in counts:
                counts[packet.stream_index] += 1
                if min(counts.values()) > 1:
                    break
            report(0)
        self.rewind()
        covers = {index for index, count in counts.items() if count <= 1}
        return covers if len(covers) < len(streams) else set()

    def sound_streams(self) -> list[AudioStream]:
        streams = list(self.av.streams.audio)
        limits.check_count(len(streams), limits.SOUND_TRACKS, "sound tracks")
        return streams

    def late_tracks(self) -> int:
        """How many began after the part that FFmpeg looked at on opening. PyAV drops those."""
        if not self.streamed:
            return 0
        # The demuxer's description of itself is a log, and the one place where they show.
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            listed = re.findall(r"Stream #0:(\d+)\S*: (?:Video|Audio)", self.av.dumps_format())
        finally:
            av.logging.set_level(level)
        return sum(int(index) >= len(self.av.streams) for index in set(listed))

    def origin(self, stream: Stream) -> float:
        """The stream's timestamp, in seconds, at which playback starts."""
        own = start_of(stream)
        starts = map(start_of, (*self.av.streams.video, *self.av.streams.audio))
        known = [start for start in starts if start is not None]
        if self.streamed and own is not None:
            # The channels of a broadcast each have a clock of their own.
            known = [start for start in known if own - start < LONGEST_GAP]
        origin = min(known, default=0.0)
        return 0.0 if -PRIMING < origin < 0 else origin

    @property
    def stated_duration(self) -> float | None:
        """What the header says, if there is one."""
        # Where the clock starts late, some headers give its last reading and not the length.
        if (self.av.start_time or 0) > av.time_base:
            return None
        if self.av.duration and self.av.duration_estimation_method == "stream":
            return self.av.duration / av.time_base
        return None

    def close(self) -> None:
        self.av.close()
        self.file.close()


def start_of(stream: Stream) -> float | None:
    if stream.start_time is None or Disposition.attached_pic in stream.disposition:
        return None
    return stream.start_time * float(stream.time_base)
