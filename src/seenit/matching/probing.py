"""Find the query's frame that one preview of the reference shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from seenit.arrays import Floats
from seenit.matching.canvas import NO_DRIFT, Canvas, cosine
from seenit.matching.footage import QueryFootage, RefFootage, Shown
from seenit.matching.geometry import QUERY_SIDE, Patch, place, reference_patch
from seenit.matching.motion import steady_scene
from seenit.types import WHOLE

FAINT = 0.12
"""Root mean square detail below which a picture is as good as flat."""
ANCHOR_SECONDS = 0.7
TRAVEL = 0.35
"""How far, in its own widths, an inset may move between two previews."""
SHAKE = 0.15
LONGEST_CLIMB = 6
STRIDES = 0.25, 0.1, 0.04
CERTAIN = 0.99
FRAME_SECONDS = 0.04


class Freedom(Enum):
    """How each frame may be moved to fit a preview."""

    FIXED = auto()
    SLIDING = auto()
    BENDING = auto()


@dataclass(frozen=True)
class Probe:
    number: int
    time: float
    likeness: float
    certainty: float
    """The weight of its time: 1 if the frame is unmistakable, 0 if its neighbours fit as well."""
    drift: Floats
    freedom: Freedom
    ref: Floats
    query: Floats

    @property
    def blank(self) -> bool:
        return bool(self.ref.std() < FAINT and self.query.std() < FAINT * 2.5)


class Fit(NamedTuple):
    likeness: float
    number: int
    frame: Shown
    canvas: Canvas


def closeness(likeness: Floats) -> Floats:
    """Like a log-likelihood: 0.98 against 0.96 says as much as 0.6 against 0.25."""
    return -np.log(1.02 - np.maximum(likeness, 0))


def _certainty(times: Floats, likeness: Floats) -> float:
    """How much the curve narrows the time down, beyond the window that it was drawn in."""
    belief = np.exp(15 * closeness(likeness))
    spread = np.average((times - times[likeness.argmax()]) ** 2, weights=belief)
    floor = FRAME_SECONDS**2
    return float(max(0, floor / (spread + floor) - floor / (times.var() + floor)))


class Prober:
    def __init__(self, query: QueryFootage, ref: RefFootage, canvas: Canvas) -> None:
        self.query, self.ref, self.canvas = query, ref, canvas

    def _drift(self, ref: Floats, frame: Shown, drift: Floats, freedom: Freedom) -> Floats:
        if freedom is Freedom.FIXED:
            return drift
        if freedom is Freedom.SLIDING:
            return self.canvas.follow(ref, frame.grey, drift, TRAVEL)
        return self.canvas.bend(ref, frame.grey, self.canvas.follow(ref, frame.grey, drift, SHAKE))

    def curve(
        self, number: int, frames: list[Shown], drift: Floats, freedom: Freedom
    ) -> list[Probe]:
        """A preview against each frame."""
        ref = self.canvas.ref(self.ref[number])
        drifts = [self._drift(ref, frame, drift, freedom) for frame in frames]
        details = [self.canvas.query(f.grey, at) for f, at in zip(frames, drifts, strict=True)]
        likeness = np.array([cosine(ref, each) for each in details])
        certainty = _certainty(np.array([frame.time for frame in frames]), likeness)
        return [
            Probe(number, frame.time, float(fit), certainty, at, freedom, ref, each)
            for frame, fit, at, each in zip(frames, likeness, drifts, details, strict=True)
        ]

    def best(
        self,
        number: int,
        time: float,
        slack: float,
        drift: Floats = NO_DRIFT,
        freedom: Freedom = Freedom.FIXED,
    ) -> Probe | None:
        """The best frame within `slack` seconds of `time`; among equals, the nearest."""
        frames = self.query.between(time - slack, time + slack)
        if not frames:
            return None
        probes = self.curve(number, frames, drift, freedom)
        merit = closeness(np.array([probe.likeness for probe in probes]))
        return probes[
            np.argmax(merit - [0.03 * abs(probe.time - time) / (slack or 1) for probe in probes])
        ]

    def placed_afresh(self, number: int, time: float) -> Probe | None:
        """By keypoints, for a copy whose framing has jumped."""
        frames = self.query.between(time, time)[-1:]
        ref = reference_patch(self.ref[number])
        placed = frames and place(ref, Patch(frames[0].grey, WHOLE, QUERY_SIDE), thorough=False)
        if not placed:
            return None
        return self.curve(number, frames, self.canvas.drift_to(placed[0]), Freedom.BENDING)[0]

    def _fit(self, canvas: Canvas, number: int, frame: Shown) -> Fit:
        picture = self.ref[number]
        drift = canvas.follow(canvas.ref(picture), frame.grey, NO_DRIFT, SHAKE)
        canvas = canvas.moved(drift).refined(picture, frame.grey)
        return Fit(canvas.likeness(picture, frame.grey), number, frame, canvas)

    def closest_preview(self, frame: Shown, number: int, hints: Iterable[int] = ()) -> Fit:
        """Climb from preview to preview, placing each afresh: the camera moves between them."""
        fits = {each: self._fit(self.canvas, each, frame) for each in {number, *hints}}
        for _ in range(LONGEST_CLIMB):
            best = max(fits.values(), key=lambda fit: fit.likeness)
            near = [
                n
                for n in (best.number + step for step in (-3, -1, 1, 3))
                if n not in fits and self.ref.usable(n)
            ]
            if not near or best.likeness > CERTAIN:
                break
            fits |= {each: self._fit(best.canvas, each, frame) for each in near}
        return max(fits.values(), key=lambda fit: fit.likeness)

    def _closest_frame(self, best: Fit, frames: list[Shown]) -> Fit:
        tried = {best.frame.time}
        for stride in STRIDES:
            for direction in 1, -1:
                while best.likeness < CERTAIN:
                    wanted = best.frame.time + direction * stride
                    frame = min(frames, key=lambda frame: abs(frame.time - wanted))
                    if frame.time in tried:
                        break
                    tried.add(frame.time)
                    if (
                        fit := self._fit(best.canvas, best.number, frame)
                    ).likeness <= best.likeness:
                        break
                    best = fit
        return best

    def anchor(self, frame: Shown, number: int, hints: Iterable[int]) -> Probe | None:
        """From a pair that is close in time to one that is the same frame, placed exactly."""
        frames = self.query.between(frame.time - ANCHOR_SECONDS, frame.time + ANCHOR_SECONDS)
        if not frames:
            return None
        best = self._closest_frame(self.closest_preview(frame, number, hints), frames)
        if best.likeness < CERTAIN and (scene := steady_scene(best.canvas, self.ref, best.number)):
            shown, preview = scene.closest([best.canvas.query(each.grey) for each in frames])
            other = self._fit(best.canvas, scene.numbers[preview], frames[shown])
            best = max(best, other, key=lambda fit: fit.likeness)
        self.canvas = best.canvas.refined(self.ref[best.number], best.frame.grey)
        return self.best(best.number, best.frame.time, 0.3)
