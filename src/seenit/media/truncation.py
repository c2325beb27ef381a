"""Whether a file ends before its own structure does. Demuxers just stop there without a word."""

import struct
from collections.abc import Callable
from pathlib import Path

from seenit.media.walking import open_file
from seenit.workers import report

Read = Callable[[int, int], bytes]
"""Up to so many bytes from a position."""

MP4_DATA = (b"mdat", b"moov", b"moof")
SEGMENT, CLUSTER, BLOCK, BLOCK_GROUP = 0x18538067, 0x1F43B675, 0xA3, 0xA0
UNKNOWN_RIFF_SIZE = 0x7FFF_0000
"""Writers to a pipe can't go back to fill the size in, and put about the largest one instead."""
FLV_TAGS = (8, 9, 18)
LONGEST_OGG_PAGE = 65_307
ZEROS = 1024


def is_truncated(path: Path, format_name: str) -> bool:
    if not (ends_early := _CHECKS.get(format_name)):
        return False
    with open_file(path) as file:

        def read(position: int, count: int) -> bytes:
            report(1)
            file.seek(position)
            return file.read(count)

        return ends_early(read, path.stat().st_size)


def ends_in_zeros(path: Path) -> bool:
    """As an unfinished download does, when its full size was set aside first."""
    with open_file(path) as file:
        file.seek(max(0, path.stat().st_size - ZEROS))
        return not any(file.read())


def _mp4(read: Read, size: int) -> bool:
    position, kind = 0, b""
    while position + 8 <= size:
        length, kind, long_length = struct.unpack(">I4sQ", read(position, 16).ljust(16, b"\xff"))
        length = long_length if length == 1 else length
        if length < 8:
            return False
        position += length
    # Phones append data of their own, which reads as a box of any size.
    return kind == b"moof" or (position > size and kind in MP4_DATA)


def _matroska(read: Read, size: int) -> bool:
    position, name = 0, 0
    while position < size:
        head = read(position, 12).ljust(12, b"\x80")
        name_bytes = 9 - head[0].bit_length()
        if name_bytes > 4 or not head[name_bytes]:
            return False
        name = int.from_bytes(head[:name_bytes])
        length_bytes = 9 - head[name_bytes].bit_length()
        unknown = (1 << 7 * length_bytes) - 1
        length = int.from_bytes(head[name_bytes : name_bytes + length_bytes]) & unknown
        # What a live recording leaves without a length is entered and not stepped over.
        position += name_bytes + length_bytes + (0 if length == unknown else length)
    return position > size and name in (SEGMENT, CLUSTER, BLOCK, BLOCK_GROUP)


def _riff(read: Read, size: int) -> bool:
    position = 0
    while (head := read(position, 8))[:4] in (b"RIFF", b"FORM"):
        length = int.from_bytes(head[4:], "little" if head[:4] == b"RIFF" else "big")
        if length >= UNKNOWN_RIFF_SIZE and size < UNKNOWN_RIFF_SIZE:
            return False
        position += 8 + length + length % 2
    # Some writers count the header in.
    return position > size + 9


def _transport_stream(read: Read, size: int) -> bool:
    tail = read(max(0, size - 1020), 1020)
    return not any(
        set(tail[-last::-step]) == {0x47} for last, step in ((188, 188), (188, 192), (204, 204))
    )


def _ogg(read: Read, size: int) -> bool:
    tail = read(max(0, size - LONGEST_OGG_PAGE), LONGEST_OGG_PAGE)
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])


def _flv(read: Read, size: int) -> bool:
    position = 13
    while (head := read(position, 4)) and head[0] in FLV_TAGS:
        position += 11 + int.from_bytes(head[1:]) + 4
    # Some writers leave out the length that should follow the last tag.
    return position > size + 4


def _asf(read: Read, size: int) -> bool:
    header_length = int.from_bytes(read(16, 8), "little")
    data_length = int.from_bytes(read(min(size, header_length + 16), 8), "little")
    return header_length + data_length > size


_CHECKS: dict[str, Callable[[Read, int], bool]] = {
    "mov": _mp4,
    "matroska": _matroska,
    "avi": _riff,
    "wav": _riff,
    "aiff": _riff,
    "mpegts": _transport_stream,
    "ogg": _ogg,
    "asf": _asf,
    "flv": _flv,
}
