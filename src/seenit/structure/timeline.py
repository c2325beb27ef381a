"""Recordings laid end to end, with one descriptor for each sampled frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.fingerprint import Descriptors

PAUSE = 10.0
"""Seconds between recordings, which no tolerance bridges."""
SAME_SCENE = 0.75
"""The cosine from one sample to the next, below which there may have been a cut."""
LONGEST_STEP = 1.4
"""Samples are never this far apart, unless flat ones were left out between them."""


def whole_views(descriptors: Descriptors) -> Descriptors:
    """Each frame's first view, on the first track."""
    first = np.diff(descriptors.times, prepend=-np.inf) != 0
    return descriptors[first & (descriptors.tracks == 0)]


def cosines(ours: Floats, theirs: Floats) -> Floats:
    products: Floats = np.einsum("nd,nd->n", ours, theirs)
    return products


def starts_of(durations: Sequence[float]) -> Floats:
    """When each recording begins, and then when another would."""
    return np.append(0, np.cumsum(np.add(durations, PAUSE)))


@dataclass(frozen=True)
class Timeline:
    frames: Descriptors
    starts: Floats

    @staticmethod
    def of(recordings: Sequence[Descriptors], durations: Sequence[float]) -> "Timeline":
        starts, frames = starts_of(durations), Descriptors.joined(recordings)
        frames.times[:] += np.repeat(starts[:-1], [len(each) for each in recordings])
        return Timeline(frames, starts)

    def recording(self, times: Floats | float) -> Ints:
        return np.asarray(np.searchsorted(self.starts, np.add(times, PAUSE / 2)) - 1)

    @cached_property
    def steps(self) -> Floats:
        """Each frame's cosine with the one before it; 0 after a flat stretch."""
        vectors = self.frames.vectors
        steps = np.append([0.0], cosines(vectors[1:], vectors[:-1]))[: len(vectors)]
        return np.where(np.diff(self.frames.times, prepend=-np.inf) < LONGEST_STEP, steps, 0)

    @cached_property
    def scenes(self) -> Ints:
        """Each frame's number among the runs in which the picture changes only gradually."""
        return np.cumsum(self.steps < SAME_SCENE) - 1

    @cached_property
    def scene_spans(self) -> Floats:
        """[frames, 2]: the times of the first and last frame of each frame's scene."""
        firsts = np.flatnonzero(self.steps < SAME_SCENE)
        lasts = np.append(firsts[1:], len(self.frames)) - 1
        return self.frames.times[np.column_stack([firsts, lasts])[self.scenes]]

    @cached_property
    def restlessness(self) -> Floats:
        """The mean change from sample to sample in each frame's scene."""
        within = self.steps >= SAME_SCENE
        change = np.bincount(self.scenes, (1 - self.steps) * within)
        means: Floats = change / np.bincount(self.scenes, within).clip(1)
        return means[self.scenes]

    def thinned(self, change: float, seconds: float) -> Ints:
        """A frame at each cut, and whenever this much change or time has built up."""
        pace = np.maximum(
            (1 - self.steps) / change, np.diff(self.frames.times, prepend=0) / seconds
        )
        return np.flatnonzero(np.diff(np.floor(np.cumsum(pace)), prepend=-1))
