"""The most that seenit reads. docs/files.md states the same figures."""

from seenit.errors import UnreadableError

IMAGE_PIXELS = 300_000_000
VIDEO_PIXELS = 80_000_000
"""Of one frame. 8K has 33 million."""
PNG_METADATA_BYTES = 16 << 20
"""Of a colour profile or a compressed text. Editors write more than Pillow's own megabyte."""
HOURS = 48
PICTURE_TRACKS = 64
"""Video tracks, or the pages of an image."""
SOUND_TRACKS = 64
DECODE_SECONDS = 300
DECODE_SECONDS_A_SECOND = 60
"""Reading may take `DECODE_SECONDS` of CPU time, and this much more for each second it plays."""


def check_pixels(width: int, height: int, most: int) -> None:
    if width * height > most:
        raise UnreadableError(
            f"its picture is {width}x{height}, over the limit of {most // 10**6} megapixels"
        )


def check_duration(seconds: float) -> None:
    if seconds > HOURS * 3600:
        raise UnreadableError(f"it is longer than the limit of {HOURS} hours")


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise UnreadableError(f"it has {count} {things}, over the limit of {most}")


def check_effort(cpu_seconds: float, played_seconds: float) -> None:
    if cpu_seconds > DECODE_SECONDS + DECODE_SECONDS_A_SECOND * played_seconds:
        raise UnreadableError(
            f"decoding it takes over {DECODE_SECONDS_A_SECOND} times as long as playing it"
        )
