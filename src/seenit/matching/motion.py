"""What moves tells the same footage from another take in the same room."""

from dataclasses import dataclass

import cv2
import numpy as np

from seenit.arrays import Floats
from seenit.matching.canvas import Canvas, cosine, fitted_warp, scaling
from seenit.matching.footage import RefFootage

NOISE = 0.09
"""Mean squared change in detail that compression alone can cause."""
FULL_MOTION = 0.04
"""The share of a picture that must move for a step to count in full; a clock's digits don't."""
EXACT = 0.75
STEADY = 0.55
STEADY_GAPS, STEADY_SECONDS = (1.5, 3, 8), 45


@dataclass(frozen=True)
class Step:
    weight: float
    """How much of the reference moved, from 0 to 1."""
    agreement: float
    """The correlation of both sides' change, where the reference moved."""
    exactness: float
    """The share of that area in which the change is the very same.

    A caption spoils some of a copy and leaves the rest exact; a similar gesture is near all over.
    """


def compare_change(ref_change: Floats, query_change: Floats) -> Step:
    moving = cv2.blur(ref_change * ref_change, (5, 5)) > NOISE
    if not moving.any():
        return Step(0, 0, 0)
    both, ours, theirs = (
        cv2.blur(a * b, (11, 11))[moving]
        for a, b in [(ref_change, query_change), (ref_change,) * 2, (query_change,) * 2]
    )
    exact = both > EXACT * np.sqrt(np.maximum(ours * theirs, 1e-6))
    agreement = cosine(ref_change[moving], query_change[moving])
    return Step(min(1.0, float(moving.mean()) / FULL_MOTION), agreement, float(exact.mean()))


def without_camera(before: Floats, after: Floats, *others: Floats) -> list[Floats]:
    """`before` and the others, moved as the camera did between the reference's two pictures."""

    def moved(picture: Floats, warp: Floats) -> Floats:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(picture, warp, picture.shape[::-1], None, flags)

    inside = np.ones_like(before)
    warps = [np.eye(3), scaling(1, 1, *cv2.phaseCorrelate(after.copy(), before.copy())[0])]
    for start in list(warps):
        warp = fitted_warp(after, moved(before, start), cv2.MOTION_HOMOGRAPHY, inside)
        warps += [] if warp is None else [start @ warp]
    best = max(warps, key=lambda warp: cosine(after, moved(before, warp)))
    return [moved(each, best) for each in (before, *others)]


@dataclass(frozen=True)
class Scene:
    """The previews of a camera that stays put, and the background that they all show."""

    numbers: list[int]
    background: Floats
    residuals: Floats
    """[previews, height, width]: what sets each preview apart from the background."""

    def residual(self, query_detail: Floats) -> Floats:
        strength = np.vdot(query_detail, self.background) / np.vdot(
            self.background, self.background
        )
        return query_detail - float(strength) * self.background

    def closest(self, query_details: list[Floats]) -> tuple[int, int]:
        """Which of the query's frames and which preview show the same moment."""
        queries = np.array([self.residual(each).ravel() for each in query_details])
        refs = self.residuals.reshape(len(self.numbers), -1)
        fits = (
            queries
            @ refs.T
            / np.outer(*(np.linalg.norm(x, axis=1) + 1e-3 for x in (queries, refs)))
        )
        frame, preview = np.unravel_index(fits.argmax(), fits.shape)
        return int(frame), int(preview)


def steady_scene(canvas: Canvas, ref: RefFootage, number: int) -> Scene | None:
    """The scene of a preview, if moments seconds apart look so alike that descriptors mix them."""
    own = canvas.ref(ref[number])

    def alike(numbers: list[int]) -> dict[int, Floats]:
        details = {other: canvas.ref(ref[other]) for other in numbers}
        return {other: each for other, each in details.items() if cosine(own, each) > STEADY}

    near = ref.around(number, STEADY_SECONDS)
    apart = {ref.nearest(ref.times[number] + sign * gap) for gap in STEADY_GAPS for sign in (-1, 1)}
    if not alike([other for other in apart if abs(ref.times[other] - ref.times[number]) > 0.7]):
        return None
    details = alike(near) | {number: own}
    stack = np.array(list(details.values()))
    background = stack.mean(0)
    scene = Scene(list(details), background, stack)
    return Scene(scene.numbers, background, np.array([scene.residual(each) for each in stack]))
