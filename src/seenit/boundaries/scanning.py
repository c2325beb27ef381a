"""A thumbnail of every frame, thinned to the pace that the network knows."""

from array import array
from collections.abc import Iterator

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.boundaries.candidates import steps
from seenit.boundaries.changes import WIDTH, thumbnail
from seenit.boundaries.clock import opening_rate
from seenit.media.base import Frame, Media

SIDE = 2 * WIDTH
SHORTEST_STEP = 0.026
"""Seconds. 48, 50 and 60 frames a second are halved."""
DENSEST = 1 / 400


def every_frame(media: Media, side: int, threads: int = 1) -> Iterator[Frame]:
    """Of the first track. The sampler skips the loop filter, shares out cores and notes damage."""
    interval = max(DENSEST, 0.6 / max(30, opening_rate(media)))
    return (frame for frame in media.samples(side, interval, threads) if not frame.track)


class Scan:
    def __init__(self, media: Media, threads: int = 1) -> None:
        self._media, self._threads = media, threads
        self.all_times = array("d")
        self.times = array("d")
        """Of the thumbnails that were kept."""
        self._sharpest = array("q")
        """For each of those, which of `all_times` changed most since the one before was kept."""

    def thumbnails(self) -> Iterator[Pixels]:
        before, most, sharpest = None, -1.0, 0
        for number, frame in enumerate(every_frame(self._media, SIDE, self._threads)):
            picture = thumbnail(frame.pixels)
            step = 0.0 if before is None else cv2.norm(picture, before, cv2.NORM_L1)
            if step > most:
                most, sharpest = step, number
            before = picture
            self.all_times.append(frame.time)
            if not self.times or frame.time - self.times[-1] >= SHORTEST_STEP:
                self.times.append(frame.time)
                self._sharpest.append(sharpest)
                most = -1.0
                yield picture

    def cut_time(self, index: int, rate: float) -> float:
        """The exact first frame of the shot that the kept thumbnail `index` is the first of."""
        after = self._sharpest[index]
        start, end = self.all_times[after - 1], self.all_times[after]
        if (end - start) * rate < 1.5:
            return end
        # The sampler leaves out the leading frames of an open group of pictures.
        if not any(self._media.frames(start, end, SIDE, wanted=lambda time: start < time < end)):
            return end
        frames = list(self._media.frames(start, end, SIDE))
        if len(frames) < 2:
            return end
        changes = steps(np.stack([thumbnail(frame.pixels) for frame in frames]))
        return frames[1 + int(changes.argmax())].time
