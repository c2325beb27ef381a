"""The shot around a moment of a reference, from its stored previews alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import cv2
import numpy as np

from seenit.arrays import Floats
from seenit.boundaries import sift
from seenit.fingerprint import Preview
from seenit.types import Span

Load = Callable[[Span], Sequence[Preview]]

WINDOW = 8.0
FARTHEST = 300.0
"""Seconds on either side. A shot that goes on for longer is cut off here."""
SAME_LAYOUT = 0.8
OTHER_COLOURS = 0.8
SAME_COLOURS = 0.95
SIFT_SIDE, SIFT_RATIO, SAME_SHOT_MATCHES = 160, 2.5, 6


class _Look:
    def __init__(self, preview: Preview) -> None:
        self.time = preview.time
        self._pixels = np.asarray(
            cv2.imdecode(np.frombuffer(preview.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        )
        small = cv2.resize(self._pixels, (48, 32), interpolation=cv2.INTER_AREA)
        counts = cv2.calcHist([small], [0, 1, 2], None, [6] * 3, [0, 256] * 3).ravel()
        self._palette = np.sqrt(counts / counts.sum())
        layout = cv2.resize(small, (12, 8), interpolation=cv2.INTER_AREA).astype(np.float32)
        # The constant makes two blank frames alike.
        layout = np.append(layout - layout.mean((0, 1)), [30.0])
        self._layout = layout / np.linalg.norm(layout)

    @cached_property
    def _keypoints(self) -> Floats:
        return sift.describe(self._pixels, SIFT_SIDE)

    def continues(self, other: "_Look") -> bool:
        colours, layout = self._palette @ other._palette, self._layout @ other._layout
        if colours > SAME_COLOURS or (layout > SAME_LAYOUT and colours > OTHER_COLOURS):
            return True
        (matches,) = sift.count_matches(self._keypoints, [other._keypoints], SIFT_RATIO)
        return bool(matches >= SAME_SHOT_MATCHES)


def _outward(load: Load, time: float, way: int) -> Iterator[_Look]:
    """Previews after `time`, or before it, nearest first. Few are loaded for a short shot."""
    reached = time
    for near in np.arange(0, FARTHEST, WINDOW).tolist():
        ends = sorted((time + way * near, time + way * (near + WINDOW)))
        for preview in load(Span(*ends))[::way]:
            if (preview.time - reached) * way > 0:
                reached = preview.time
                yield _Look(preview)


def shot_around(load: Load, time: float, duration: float) -> Span | None:
    """`load` gives the previews of a stretch in time order. None if there is none near `time`.

    The ends are as exact as the previews are dense, which is about half a second.
    """
    near = load(Span(time - WINDOW, time + WINDOW))
    if not near:
        return None
    # A still is placed at a sampled frame, and any other moment is taken to its nearest.
    first = last = _Look(min(near, key=lambda preview: abs(preview.time - time)))
    start, end = max(0.0, first.time - FARTHEST), min(duration, last.time + FARTHEST)
    for look in _outward(load, first.time, -1):
        if not look.continues(first):
            start = first.time
            break
        first = look
    for look in _outward(load, last.time, 1):
        if not last.continues(look):
            end = look.time
            break
        last = look
    return Span(min(start, time), max(end, time))
