"""How one file of a benchmark is made, in enough detail to make it in another process."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Piece:
    """`seconds` of the result, taken from a file at `start`. No file means the shared leader."""

    path: Path | None
    start: float = 0.0
    seconds: float = 0.0
    speed: float = 1.0


@dataclass(frozen=True)
class Recipe:
    path: Path
    """A `.jpg`, an `.mp4` or a sound file."""
    pieces: tuple[Piece, ...]
    edits: tuple[str, ...] = ()
    seed: int = 0
    backdrops: tuple[Piece, ...] = ()
    """Unregistered material for the edits that need other pictures."""
    side: int = 640
    rate: int = 25
    crf: int = 20
    quality: int = 90
