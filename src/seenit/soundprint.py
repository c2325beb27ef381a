"""What seenit keeps of a file's sound: the peaks of its spectrogram."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seenit.arrays import Floats, Ints, Mask

TICKS = 128
"""Times are whole numbers of ticks, this many to the second."""
OCTAVE = 288
"""Steps of pitch in an octave."""
LOWEST_HZ = 60.0
"""The frequency of pitch 0."""


@dataclass(frozen=True)
class Soundprint:
    """One row for each peak, ordered by track and then by time. Queries and references alike."""

    tracks: Ints
    """int32 [n]"""
    times: Floats
    """float64 [n], in seconds."""
    pitches: Ints
    """int16 [n]: steps above `LOWEST_HZ`. A change of speed adds the same to all of them."""
    levels: Ints
    """uint8 [n]: strength in half decibels, which only means something beside its neighbours'."""

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Soundprint":
        return Soundprint(
            self.tracks[rows], self.times[rows], self.pitches[rows], self.levels[rows]
        )

    @staticmethod
    def empty() -> "Soundprint":
        return Soundprint(
            np.empty(0, np.int32), np.empty(0), np.empty(0, np.int16), np.empty(0, np.uint8)
        )

    @staticmethod
    def joined(parts: Sequence["Soundprint"]) -> "Soundprint":
        if len(parts) < 2:
            return parts[0] if parts else Soundprint.empty()
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Soundprint))
        return Soundprint(*map(np.concatenate, columns))

    def by_track(self) -> dict[int, "Soundprint"]:
        tracks, starts, counts = np.unique(self.tracks, return_index=True, return_counts=True)
        return {
            int(track): self[start : start + count]
            for track, start, count in zip(tracks, starts, counts, strict=True)
        }

    def between(self, start: float, end: float) -> "Soundprint":
        """The peaks of a single track from `start` up to `end`."""
        return self[slice(*np.searchsorted(self.times, (start, end)))]

    def starts(self, seconds: int) -> list[int]:
        """When time is cut into pieces this long, the start of each piece that has a peak."""
        return [int(piece) * seconds for piece in np.unique(self.times // seconds)]

    def ranks(self) -> Ints:
        """For each peak of a single track, how many within half a second are stronger."""
        reach = 40
        if not len(self):
            return np.empty(0, np.intp)
        # Ticks wrap around in 16 bits, which leaves their differences right.
        ticks = (self.times * TICKS).astype(np.int64).astype(np.int16)
        padded = np.zeros((2, len(self) + 2 * reach), np.int16)
        padded[:, reach:-reach] = ticks, self.levels
        near, levels = sliding_window_view(padded, len(self), axis=1)
        stronger = (levels > self.levels) & (np.abs(near - ticks) <= TICKS // 2)
        ranks: Ints = stronger.sum(axis=0, dtype=np.uint8)
        return ranks


def hertz(pitches: Floats) -> Floats:
    frequencies: Floats = LOWEST_HZ * np.exp2(pitches / OCTAVE)
    return frequencies


def strongest_of_each(groups: Floats, strengths: Floats, count: int) -> Ints:
    """The rows of each group's `count` strongest, by group and then from the strongest down.

    Groups are whole numbers, and no strength is negative.
    """
    order = np.argsort(groups * (float(strengths.max(initial=0)) + 1) - strengths)
    ordered = groups[order]
    is_beyond = np.zeros(len(order), bool)
    is_beyond[count:] = ordered[count:] == ordered[:-count]
    return order[~is_beyond]


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index in some ranges: which range it is from, and the index itself."""
    owners = np.repeat(np.arange(len(starts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]
