"""Switch off the loop filter in VP9 packets, which FFmpeg's decoder has no option for.

The layout is that of the VP9 bitstream specification: section 6.2 and, for superframes, annex B.
"""

from itertools import accumulate, pairwise

HEADER_BYTES = 16
"""Enough to reach the filter's level in any frame that is predicted from others."""
LEVEL_BITS = 6


def unfiltered(packet: bytes) -> bytes:
    """The same packet, with a filter level of zero in each frame that is predicted from others."""
    data = bytearray(packet)
    for start, end in _frames(packet):
        if len(head := packet[start : min(end, start + HEADER_BYTES)]) == HEADER_BYTES:
            bits = f"{int.from_bytes(head):0{8 * HEADER_BYTES}b}"
            if at := _level_position(bits):
                bits = bits[:at] + "0" * LEVEL_BITS + bits[at + LEVEL_BITS :]
                data[start : start + HEADER_BYTES] = int(bits, 2).to_bytes(HEADER_BYTES)
    return bytes(data)


def _frames(packet: bytes) -> list[tuple[int, int]]:
    """Where each starts and ends. A packet of several has an index of their sizes at its end."""
    marker = packet[-1]
    count, width = (marker & 7) + 1, (marker >> 3 & 3) + 1
    index = packet[-2 - count * width : -1]
    if marker >> 5 != 0b110 or index[:1] != packet[-1:]:
        return [(0, len(packet))]
    sizes = (int.from_bytes(index[1 + n * width :][:width], "little") for n in range(count))
    return list(pairwise(accumulate(sizes, initial=0)))


def _level_position(bits: str) -> int | None:
    position = 0

    def read(count: int = 1) -> int:
        nonlocal position
        position += count
        return int(bits[position - count : position], 2)

    read(2)  # The frame marker.
    if read(2) == 3:  # The profile.
        read()
    only_shows_another, is_key = read(), not read()
    is_shown, is_resilient = read(), read()
    if only_shows_another or is_key or (not is_shown and read()):  # Or it is intra-only.
        return None
    read((0 if is_resilient else 2) + 8 + 3 * 4)  # Contexts to reset, and references.
    if not (read() or read() or read()):  # It has the size of none of its references.
        read(32)
    if read():  # It is shown at another size.
        read(32)
    read()  # The precision of motion vectors.
    if not read():  # One interpolation filter serves the whole frame.
        read(2)
    return position + (0 if is_resilient else 2) + 2
