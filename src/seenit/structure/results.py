"""The results that users see. Field names are those of the JSON lines."""

from dataclasses import dataclass

from seenit.types import Kind


@dataclass(frozen=True)
class Copy:
    """One file in a group of duplicates."""

    file: str
    id: str
    """The same for files with the same bytes."""
    kind: Kind
    size: int
    width: int
    height: int
    duration: float
    note: str
    """Why it comes first, or why it doesn't."""


@dataclass(frozen=True)
class Related:
    """A file that matches `source` from `start` to `end`, but isn't a duplicate of it."""

    file: str
    id: str
    source: str
    start: float
    end: float
    score: float
    other_sound: bool = False
    """Both are videos with sound, and their sound doesn't match."""


@dataclass(frozen=True)
class Duplicates:
    """Copies of one whole work. A group of one file is there for its excerpts or lookalikes."""

    files: tuple[str, ...]
    """The best first."""
    reason: str
    reclaimable: int
    """Bytes in all files but the first."""
    copies: tuple[Copy, ...]
    excerpts: tuple[Related, ...]
    """Files that are a stretch, a frame or a part of the picture of this work."""
    possible: tuple[Related, ...]
    """Files that look the same throughout, but have other sound or are too static to prove it."""


@dataclass(frozen=True, order=True)
class Occurrence:
    video: str
    start: float
    end: float


@dataclass(frozen=True)
class Repeat:
    """Every airing of one stretch, in the order of the recordings and of time."""

    occurrences: tuple[Occurrence, ...]
    duration: float


@dataclass(frozen=True)
class Programme:
    start: float
    end: float


@dataclass(frozen=True)
class Style:
    """How alike two videos are made, from 0 to 1. A feature that either lacks is left out."""

    overall: float
    features: dict[str, float]


@dataclass(frozen=True)
class Problem:
    """A file that couldn't be read in full."""

    file: str
    error: str
    unreadable: bool
    """Nothing of it was used."""
