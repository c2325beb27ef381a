"""Find the query's frame that one preview of the reference shows."""

from dataclasses import dataclass

import numpy as np

from seenit.arrays import Floats
from seenit.matching.canvas import Canvas, cosine
from seenit.matching.footage import QueryFootage, RefFootage, Shown
from seenit.matching.motion import steady_scene

FAINT = 0.12
"""Root mean square detail below which a picture is as good as flat."""
ANCHOR_SECONDS = 0.7
TRAVEL = 0.35
"""How far, in its own widths, an inset may move between two previews."""
SHAKE = 0.06
STILL = np.zeros(2)


@dataclass(frozen=True)
class Probe:
    number: int
    time: float
    likeness: float
    sharpness: float
    """How much better this frame fits than its neighbours: the weight of its time."""
    shift: Floats
    ref: Floats
    query: Floats

    @property
    def blank(self) -> bool:
        return self.ref.std() < FAINT and self.query.std() < FAINT * 2.5


def closeness(likeness: Floats) -> Floats:
    """Like a log-likelihood: 0.98 against 0.96 says as much as 0.6 against 0.25."""
    return -np.log(1.02 - np.maximum(likeness, 0))


class Prober:
    def __init__(self, query: QueryFootage, ref: RefFootage, canvas: Canvas) -> None:
        self.query, self.ref, self.canvas = query, ref, canvas

    def curve(self, number: int, frames: list[Shown], shift: Floats, reach: float) -> list[Probe]:
        """A preview against each frame. With `reach`, each frame is first slid into place."""
        ref = self.canvas.ref(self.ref[number])
        shifts = [
            self.canvas.follow(ref, frame.grey, shift, reach) if reach else shift
            for frame in frames
        ]
        details = [self.canvas.query(f.grey, at) for f, at in zip(frames, shifts, strict=True)]
        likeness = np.array([cosine(ref, each) for each in details])
        sharpness = np.clip(closeness(likeness) - np.median(closeness(likeness)), 0, 1)
        return [
            Probe(
                number,
                frame.time,
                float(likeness[i]),
                float(sharpness[i]),
                shifts[i],
                ref,
                details[i],
            )
            for i, frame in enumerate(frames)
        ]

    def best(
        self, number: int, time: float, slack: float, shift: Floats, reach: float = 0
    ) -> Probe | None:
        """The best frame within `slack` seconds of `time`; among equals, the nearest."""
        frames = self.query.between(time - slack, time + slack)
        if not frames:
            return None
        probes = self.curve(number, frames, shift, reach)
        return max(probes, key=lambda probe: probe.likeness - 0.002 * abs(probe.time - time))

    def anchor(self, number: int, time: float) -> Probe | None:
        """From a pair that is close in time to one that is the same frame, placed exactly."""
        frames = self.query.between(time - ANCHOR_SECONDS, time + ANCHOR_SECONDS)
        if not frames:
            return None
        pairs = []
        if scene := steady_scene(self.canvas, self.ref, number, self.ref[number]):
            frame, preview = scene.closest([self.canvas.query(each.grey) for each in frames])
            pairs.append((scene.numbers[preview], frames[frame], STILL))
        # The placement took up some camera movement between the two frames, so let it slide.
        found = max(self.curve(number, frames, STILL, SHAKE * 2), key=lambda probe: probe.likeness)
        pairs.append((number, next(f for f in frames if f.time == found.time), found.shift))
        fits = []
        for preview, shown, shift in pairs:
            picture = self.ref[preview]
            canvas = self.canvas.moved(shift).refined(picture, shown.grey)
            fits.append((canvas.likeness(picture, shown.grey), preview, shown.time, canvas))
        _, number, time, self.canvas = max(fits, key=lambda fit: fit[0])
        return self.best(number, time, 0.1, STILL)
