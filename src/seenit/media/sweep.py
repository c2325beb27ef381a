"""One reading of every packet in a file: it passes on the sound, and notices what is missing."""

from collections.abc import Iterator, Mapping

from seenit.media.container import Container, Packet
from seenit.media.listening import SoundDecoder
from seenit.media.walking import open_file
from seenit.workers import report

PACKETS_A_REPORT = 64
HOLE_BYTES = 2048
HOLE_SECONDS = 0.3
"""Bytes and time that are both missing between two packets were lost, and not just never there."""
RESYNCHRONISING = ("matroska", "flv", "mpegts")
"""These demuxers step over damage to the next thing that they recognise, and tell no one."""
TRANSPORT_PACKETS = (188, 192, 204)


class Sweep:
    def __init__(
        self, container: Container, sounds: Mapping[int, SoundDecoder], quiet: bool = False
    ) -> None:
        """A quiet one shows that it is alive, but isn't the progress of the job."""
        self._container, self._sounds, self._quiet = container, sounds, quiet
        self._ticks = [float(stream.time_base) for stream in container.av.streams]
        self._ends: dict[int, float] = {}
        self._read_to = 0
        self._latest = 0.0
        self._torn = False
        self.holes = 0

    def packets(self, index: int | None) -> Iterator[Packet]:
        """The packets of one stream."""
        container = self._container
        watch = container.format in RESYNCHRONISING
        for count, packet in enumerate(container.packets()):
            stream = packet.stream_index
            if packet.pts is not None:
                self._ends[stream] = (packet.pts + (packet.duration or 0)) * self._ticks[stream]
                if watch:
                    self._look_for_hole(packet, packet.pts * self._ticks[stream])
            self._torn |= packet.is_corrupt
            if stream == index:
                yield packet
            elif sound := self._sounds.get(stream):
                sound.hear(packet)
            if not count % PACKETS_A_REPORT:
                report(0 if self._quiet else container.share_read)
        for sound in self._sounds.values():
            sound.finish()

    def _look_for_hole(self, packet: Packet, time: float) -> None:
        if (position := packet.pos) is None:
            return
        unread = position - self._read_to
        if self._read_to and unread > HOLE_BYTES and time - self._latest > HOLE_SECONDS:
            self.holes += self._is_garbage(self._read_to + unread // 2)
        # Side data, such as an alpha plane, takes bytes that the packet's size leaves out.
        has_more = packet.has_sidedata("matroska_block_additional")
        self._read_to = 0 if has_more else max(self._read_to, position + packet.size)
        self._latest = max(self._latest, time)

    def _is_garbage(self, position: int) -> bool:
        if self._container.format != "mpegts":
            return True
        # Broadcasts are padded with packets that hold nothing.
        with open_file(self._container.path) as file:
            file.seek(position)
            found = file.read(HOLE_BYTES // 2)
        return not any(
            set(found[start::step]) == {0x47} for step in TRANSPORT_PACKETS for start in range(step)
        )

    @property
    def stopped_short(self) -> bool:
        """A packet ran past the end, or the demuxer left much of the file unread."""
        container = self._container
        unread = container.size - self._read_to > max(HOLE_BYTES, container.size / 100)
        return {"mpeg": self._torn, "flv": unread}.get(container.format, False)

    @property
    def last_timestamp(self) -> float:
        return max(self._ends.values(), default=0.0)

    @property
    def sound_end(self) -> float:
        container = self._container
        streams = (stream for stream in container.av.streams.audio if stream.index in self._ends)
        return max((self._ends[s.index] - container.origin(s) for s in streams), default=0.0)
