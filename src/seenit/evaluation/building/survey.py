"""A first look at each file: its kind, its length, tiny grey pictures and its loudness."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from seenit.arrays import Floats, Ints, Mask, Pixels
from seenit.errors import UnreadableError
from seenit.evaluation.caching import cached
from seenit.media.base import SOUND_RATE, Sound
from seenit.media.opening import open_media
from seenit.workers import report

INTERVAL = 0.5
THUMB = 32
SIDE = 4 * THUMB
LEAST_CONTRAST = 6.0
"""The deviation of grey levels under which a picture is flat."""
SHARED_GAP = 3.0
LEVELS_A_SECOND = 20
SILENT = -60.0
"""Decibels below full scale."""


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    kind: str
    duration: float
    times: Floats
    thumbs: Pixels
    """uint8 [len(times), THUMB, THUMB]"""
    levels: Floats
    """The loudness of the first sound track in decibels, `LEVELS_A_SECOND`."""
    shared: Mask
    """Which of `times` are also somewhere else, so that their truth would be unknown."""

    def between(self, start: float, end: float) -> Mask:
        return (self.times >= start) & (self.times <= end)

    @cached_property
    def lively(self) -> Mask:
        if self.kind == "sound":
            return np.asarray(self.levels[(self.times * LEVELS_A_SECOND).astype(int)] > SILENT)
        return np.asarray(self.thumbs.std((1, 2)) >= LEAST_CONTRAST)

    def mark_shared(self, rows: Ints) -> None:
        """Short gaps are marked too: fast motion hides a copy between two samples."""
        self.shared[rows] = True
        for first, last in pairwise(np.flatnonzero(self.shared)):
            self.shared[first:last] |= self.times[last] - self.times[first] <= SHARED_GAP

    def can_judge(self, start: float, end: float) -> bool:
        """Whether most of a stretch shows something, and none of it is shared."""
        # From the last sample before it to the first one after.
        first, last = np.searchsorted(self.times, start, "right"), np.searchsorted(self.times, end)
        rows = slice(max(0, first - 1), last + 1)
        return bool(self.lively[rows].mean() > 0.5) and not self.shared[rows].any()


def thumb_of(picture: Pixels) -> Pixels:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (THUMB, THUMB), interpolation=cv2.INTER_AREA)


def is_flat(picture: Pixels) -> bool:
    return bool(thumb_of(picture).std() < LEAST_CONTRAST)


def unit_rows(pictures: Floats) -> Floats:
    """Pictures as rows whose dot products are correlations."""
    rows = pictures.reshape(len(pictures), np.prod(pictures.shape[1:])).astype(np.float32)
    rows -= rows.mean(1, keepdims=True)
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return unit


class _Meter:
    def __init__(self) -> None:
        self.levels: list[float] = []
        self._waiting = np.empty(0, np.float32)

    def hear(self, sound: Sound) -> None:
        report(0)
        if sound.track == 0:
            step = SOUND_RATE // LEVELS_A_SECOND
            samples = np.concatenate([self._waiting, sound.samples])
            whole, self._waiting = np.split(samples, [len(samples) // step * step])
            self.levels.extend(10 * np.log10(np.square(whole.reshape(-1, step)).mean(1) + 1e-8))


def _look(path: Path) -> list[Floats]:
    times, thumbs, meter = [], [], _Meter()
    with open_media(path) as media:
        for frame in media.samples(SIDE, INTERVAL, on_sound=meter.hear):
            report(0)
            if frame.track == 0:
                times.append(frame.time)
                thumbs.append(thumb_of(frame.pixels))
        if media.problems:
            raise UnreadableError("; ".join(media.problems))
        if media.kind == "sound":
            times = np.arange(0, (len(meter.levels) - 1) / LEVELS_A_SECOND, INTERVAL).tolist()
        # A video's sound may outlast its picture.
        duration = min(media.duration, times[-1] + INTERVAL) if times else 0
    stacked = np.array(thumbs, np.uint8).reshape(-1, THUMB, THUMB)
    return [np.asarray(part) for part in (media.kind, duration, times, stacked, meter.levels)]


def survey(path: Path, cache: Path) -> Source:
    kind, duration, times, thumbs, levels = cached(cache, path, lambda: _look(path))
    shared = np.zeros(len(times), bool)
    return Source(path, str(kind), float(duration), times, thumbs, levels, shared)
