"""Animated GIF, WebP, PNG and AVIF, as videos."""

import bisect
import itertools
import math
import time
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from PIL import Image

from seenit.errors import UnreadableError
from seenit.media import limits
from seenit.media.base import (
    SAME_MOMENT,
    SAMPLES_A_SHORT_CLIP,
    SHORT_CLIP,
    Frame,
    Media,
    OnSound,
    Wanted,
    showings,
)
from seenit.media.images import DECODING_ERRORS, open_image, picture, shown_size
from seenit.workers import report

ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")
SHORTEST_DELAY, USUAL_DELAY = 0.0101, 0.1
"""Browsers show a frame that asks for 10 ms or less for 100 ms."""
GLIMPSE = (16, 16)
CUT = 30
"""A mean change of this many grey levels from one frame to the next is a new shot."""


def is_animated(image: Image.Image) -> bool:
    try:
        return image.format in ANIMATED_FORMATS and bool(getattr(image, "is_animated", False))
    except DECODING_ERRORS:
        return True


class Animation(Media):
    def __init__(self, file: BinaryIO, format_name: str, image: Image.Image) -> None:
        limits.check_pixels(*image.size, limits.VIDEO_PIXELS)
        self._file, self._format, self._image = file, format_name, image
        self.kind, self.problems = "video", []
        self.width, self.height = shown_size(image)
        self._starts = [0.0]
        """Of each frame that has been reached, and of the one after."""
        self._count: int | None = None

    @property
    def duration(self) -> float:
        for _ in self._play(len(self._starts) - 1):
            pass
        return self._starts[-1]

    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: OnSound | None = None
    ) -> Iterator[Frame]:
        if all(end <= SHORT_CLIP for _, end in self._play(0)):
            interval = min(interval, self.duration / SAMPLES_A_SHORT_CLIP)
        taken, before = -math.inf, np.zeros(GLIMPSE)
        for start, end in self._play(0):
            glimpse = np.asarray(
                self._image.resize(GLIMPSE, Image.Resampling.NEAREST).convert("L"), float
            )
            is_cut, before = np.abs(glimpse - before).mean() > CUT, glimpse
            for moment in showings(start, end):
                is_due = moment - taken > (0.25 if is_cut and moment == start else 0.9) * interval
                if is_due or (moment == start and end - start >= interval):
                    taken = moment
                    yield Frame(moment, picture(self._image, side))
        if not self._count:
            raise UnreadableError(f"it is a damaged or unusual {self._format} image")

    def frames(
        self, start: float, end: float, side: int, track: int = 0, wanted: Wanted | None = None
    ) -> Iterator[Frame]:
        if track or start > end + SAME_MOMENT:
            return
        start += SAME_MOMENT
        for shown, gone in self._play(max(0, bisect.bisect_right(self._starts, start) - 1)):
            if shown > end + SAME_MOMENT:
                return
            for moment, replaced in itertools.pairwise([*showings(shown, gone), gone]):
                if (
                    replaced > start
                    and moment <= end + SAME_MOMENT
                    and (not wanted or wanted(moment))
                ):
                    yield Frame(moment, picture(self._image, side))

    def _play(self, first: int) -> Iterator[tuple[float, float]]:
        """Load each frame in turn, and tell when it comes and goes."""
        began = time.process_time()
        if first < self._image.tell() and first != self._count:
            # Pillow's APNG reader can't go back.
            self._image = open_image(self._file, self._format)
        for index in itertools.count(first):
            if index == self._count or not self._load(index):
                self._count = index
                return
            if index + 1 == len(self._starts):
                delay = self._image.info.get("duration", 0) / 1000
                delay = delay if delay >= SHORTEST_DELAY else USUAL_DELAY
                self._starts.append(round(self._starts[-1] + delay, 6))
            limits.check_duration(self._starts[-1])
            limits.check_effort(time.process_time() - began, self._starts[-1])
            report(0)
            yield self._starts[index], self._starts[index + 1]

    def _load(self, index: int) -> bool:
        try:
            try:
                self._image.seek(index)
            except EOFError:
                if self._format == "GIF" or index >= getattr(self._image, "n_frames", 0):
                    return False
                raise
            limits.check_pixels(*self._image.size, limits.VIDEO_PIXELS)
            self._image.load()
        except (*DECODING_ERRORS, Image.DecompressionBombError):
            self.problems = [f"it is cut short or damaged after {self._starts[index]:.1f} s"]
            self._image = open_image(self._file, self._format)
            return False
        return True

    def close(self) -> None:
        self._file.close()
