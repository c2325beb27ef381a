"""What every edit is given, and the few operations that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from seenit.arrays import Pixels

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Kit:
    """Chance and material for one edit.

    An edit's choices depend only on `dice` and on the picture's size, so the same seed on every
    frame of a video makes one steady edit. What should vary from frame to frame uses `time`.
    """

    dice: Random
    others: Sequence[Pixels]
    time: float = 0.0

    def colour(self) -> Colour:
        return self.dice.randrange(256), self.dice.randrange(256), self.dice.randrange(256)

    def backdrop_colour(self) -> Colour:
        return self.dice.choice([(0, 0, 0), (0, 0, 0), (255, 255, 255), self.colour()])

    def other(self, width: int, height: int) -> Pixels:
        """An unrelated picture at this size."""
        return resized(self.dice.choice(self.others), width, height)

    def place(self, inner: Pixels, outer: Pixels) -> tuple[int, int]:
        """A top left corner that keeps `inner` within `outer`, where it fits."""
        spare_y, spare_x = (max(0, outer.shape[axis] - inner.shape[axis]) for axis in (0, 1))
        return round(self.dice.random() * spare_x), round(self.dice.random() * spare_y)

    def grain(self) -> np.random.Generator:
        """Randomness that is new on every frame."""
        return np.random.default_rng([self.dice.getrandbits(32), round(self.time * 1000)])


Edit = Callable[[Pixels, Kit], Pixels]


def resized(picture: Pixels, width: float, height: float) -> Pixels:
    size = max(2, round(width)), max(2, round(height))
    shrinks = size[0] < picture.shape[1] * 0.6
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def scaled(picture: Pixels, factor: float) -> Pixels:
    return resized(picture, picture.shape[1] * factor, picture.shape[0] * factor)


def fitted(picture: Pixels, width: float, height: float) -> Pixels:
    return scaled(picture, min(width / picture.shape[1], height / picture.shape[0]))


def filled(width: float, height: float, colour: Colour) -> Pixels:
    return np.tile(np.array([colour] * round(width), np.uint8), (round(height), 1, 1))


def pasted(canvas: Pixels, patch: Pixels, x: int, y: int, alpha: Pixels | None = None) -> Pixels:
    """A copy of `canvas` with `patch` on it, cut at the canvas's right and bottom edges."""
    result = canvas.copy()
    target = result[y : y + patch.shape[0], x : x + patch.shape[1]]
    if target.size:
        visible = np.s_[: target.shape[0], : target.shape[1]]
        if alpha is None:
            target[:] = patch[visible]
        else:
            weight = alpha[visible].astype(np.float32) / 255
            target[:] = cv2.blendLinear(patch[visible], target, weight, 1 - weight)
    return result


def centred(canvas: Pixels, patch: Pixels) -> Pixels:
    spare_y, spare_x = (max(0, canvas.shape[axis] - patch.shape[axis]) for axis in (0, 1))
    return pasted(canvas, patch, spare_x // 2, spare_y // 2)
