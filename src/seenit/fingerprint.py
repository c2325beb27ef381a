"""What seenit keeps of a file once it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from seenit.arrays import Floats, Ints, Mask
from seenit.soundprint import Soundprint
from seenit.types import Kind


@dataclass(frozen=True)
class Descriptors:
    """One row for each view of each sampled frame, ordered by track and then by time."""

    times: Floats
    """float64 [n]"""
    tracks: Ints
    """uint8 [n]"""
    regions: Floats
    """float32 [n, 4]: the part of the frame that the view shows."""
    turns: Ints
    """uint8 [n]: anticlockwise quarter turns given to the view before it was described."""
    vectors: Floats
    """float32 [n, d], of unit length."""
    bias: Floats
    """float32 [n]: the view's similarity to unrelated pictures, which a match has to beat."""

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Descriptors":
        return Descriptors(*(getattr(self, each.name)[rows] for each in fields(self)))

    @staticmethod
    def joined(parts: Sequence["Descriptors"]) -> "Descriptors":
        columns = ([getattr(part, each.name) for part in parts] for each in fields(Descriptors))
        return Descriptors(*map(np.concatenate, columns))

    @staticmethod
    def empty(dimensions: int) -> "Descriptors":
        return Descriptors(
            np.empty(0),
            np.empty(0, np.uint8),
            np.empty((0, 4), np.float32),
            np.empty(0, np.uint8),
            np.empty((0, dimensions), np.float32),
            np.empty(0, np.float32),
        )


@dataclass(frozen=True)
class Preview:
    """A small picture of one sampled frame, which verification and people look at."""

    time: float
    track: int
    jpeg: bytes


@dataclass(frozen=True)
class Fingerprint:
    kind: Kind
    duration: float
    width: int
    height: int
    problems: tuple[str, ...]
    """Why the file wasn't read in full."""
    descriptors: Descriptors
    previews: tuple[Preview, ...]
    sound: Soundprint = field(default_factory=Soundprint.empty)

    @property
    def blank(self) -> bool:
        return not len(self.descriptors) and not len(self.sound)


@dataclass(frozen=True)
class Hits:
    """Stored descriptors that are near a query's, one row for each pair."""

    rows: Ints
    """Which of the query's vectors."""
    keys: Ints
    """Which reference, by the store's own number for it."""
    tracks: Ints
    times: Floats
    similarities: Floats


@dataclass(frozen=True)
class Similarity:
    """How alike each moment of a query is to each moment of a reference, from 0 to 1."""

    query_times: Floats
    ref_times: Floats
    values: Floats
    """[query moments, reference moments]"""
