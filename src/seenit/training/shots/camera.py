"""Generated shots: a take or a still under a moving camera, with things passing in front."""

import cv2
import numpy as np
from numpy.random import Generator

from seenit.arrays import Floats, Pixels
from seenit.boundaries.changes import HEIGHT, WIDTH, thumbnail
from seenit.training.shots.footage import Footage

SPRITE = 32


def spread(dice: Generator, low: float, high: float) -> float:
    """Evenly on a logarithmic scale."""
    return float(np.exp(dice.uniform(np.log(low), np.log(high))))


def wander(dice: Generator, count: int, period: float) -> Floats:
    """A smooth random curve of about unit size, which turns every `period` frames."""
    knots = dice.normal(size=(int(count / period) + 4, 1))
    curve = cv2.resize(knots, (1, int(len(knots) * period) + 1), interpolation=cv2.INTER_CUBIC)
    return curve[int(period) :][:count, 0]


def there_and_back(positions: Floats, length: int) -> Floats:
    return np.asarray(length - 1 - np.abs(positions % (2 * length - 2) - (length - 1)))


def _travel(dice: Generator, count: int) -> Floats:
    """[count, 2] in widths of the picture: a drift, a shake, and now and then a whip pan."""
    period = spread(dice, 6, 90)
    speed = np.column_stack([wander(dice, count, period), wander(dice, count, period) / 2])
    speed *= spread(dice, 0.0005, 0.04)
    if dice.random() < 0.2:
        burst = np.exp(-(((np.arange(count) - dice.integers(count)) / spread(dice, 2, 10)) ** 2))
        speed += np.outer(burst, dice.normal(size=2) * (1, 0.4)) * spread(dice, 0.04, 0.14)
    shake = np.column_stack([wander(dice, count, dice.uniform(1, 4)) for _ in range(2)])
    return np.asarray(speed.cumsum(0) + shake * spread(dice, 0.001, 0.025) * (dice.random() < 0.4))


def _filmed(frames: list[Pixels], dice: Generator, moving: bool, zoom: float) -> Pixels:
    count, (height, width) = len(frames), frames[0].shape[:2]
    travel, scale, roll = np.zeros((count, 2)), np.full(count, 1 / zoom), np.zeros(count)
    if moving:
        travel = _travel(dice, count)
        travel -= travel.mean(0)
        scale *= np.exp(
            np.tanh(wander(dice, count, spread(dice, 8, 120))) * spread(dice, 0.01, 0.6)
        )
        roll = wander(dice, count, spread(dice, 10, 90)) * spread(dice, 0.003, 0.25)
    aim = dice.uniform(-0.5, 0.5, 2) * (1 - 1 / zoom) + 0.5
    centres = (aim + travel * scale[:, None]) * (width, height) - 0.5
    cos, sin = np.cos(roll) * scale, np.sin(roll) * scale
    linear = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1) * width / (2 * WIDTH)
    offsets = centres - linear @ (WIDTH - 0.5, HEIGHT - 0.5)
    matrices = np.concatenate([linear, offsets[..., None]], 2)
    smears = np.abs(np.diff(travel, axis=0, prepend=travel[:1])) * WIDTH * dice.uniform(0, 1)
    filmed, flags = [], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for frame, matrix, (across, down) in zip(frames, matrices, smears.astype(int), strict=True):
        if moving or zoom > 1 or width != 2 * WIDTH:
            frame = cv2.warpAffine(
                frame, matrix, (2 * WIDTH, 2 * HEIGHT), None, flags, cv2.BORDER_REFLECT
            )
        small = thumbnail(frame)
        filmed.append(cv2.blur(small, (across + 1, down + 1)) if across or down else small)
    return np.stack(filmed)


def _with_actor(frames: Pixels, footage: Footage, dice: Generator) -> None:
    """Something of an uneven outline moves about in front, or crosses close to the lens."""
    count, still = len(frames), footage.stills[dice.integers(len(footage.stills))]
    outline = cv2.resize(dice.normal(size=(5, 5)), (SPRITE, SPRITE), interpolation=cv2.INTER_CUBIC)
    radii = np.hypot(*np.ix_(*[np.linspace(-1, 1, SPRITE)] * 2))
    cover = ((0.75 + outline / 8 - radii) * 12).clip(0, 1).astype(np.float32)
    skin = cv2.resize(still[:96, :96], (SPRITE, SPRITE), interpolation=cv2.INTER_AREA)
    period, size = spread(dice, 5, 60), spread(dice, 0.4, 1.4)
    xs = dice.uniform(0, WIDTH) + wander(dice, count, period) * spread(dice, 0.5, 16)
    ys = dice.uniform(0.3, 0.9) * HEIGHT + wander(dice, count, period) * spread(dice, 0.3, 6)
    if dice.random() < 0.25:
        xs += (np.arange(count) - dice.integers(count)) * spread(dice, 1, 9) * dice.choice([-1, 1])
        size *= 1.5
    turns = wander(dice, count, period) * spread(dice, 2, 40)
    for frame, x, y, turn in zip(frames, xs, ys, turns, strict=True):
        if abs(x - WIDTH / 2) < WIDTH / 2 + size * SPRITE / 2:
            matrix = cv2.getRotationMatrix2D((SPRITE / 2, SPRITE / 2), turn, size)
            matrix[:, 2] += x - SPRITE / 2, y - SPRITE / 2
            actor, alpha = (cv2.warpAffine(each, matrix, (WIDTH, HEIGHT)) for each in (skin, cover))
            frame[:] = cv2.blendLinear(actor, frame, alpha, 1 - alpha)


class Scene:
    """One source. Two shots of it are the same place, a moment or a lens apart."""

    def __init__(self, footage: Footage, dice: Generator) -> None:
        self._footage, self._dice = footage, dice
        self._source = footage.stills[dice.integers(len(footage.stills))][None]
        if footage.takes and dice.random() < 0.6:
            chances = np.array(footage.weights) / sum(footage.weights)
            self._source = footage.takes[dice.choice(len(footage.takes), p=chances)]
        self._position = dice.uniform(0, 2 * len(self._source))
        self._speed = dice.choice([1, 1, 1, 1, 2, 2, 3])

    def shot(self, count: int, again: bool = False) -> Pixels:
        """uint8 [count, HEIGHT, WIDTH, 3]"""
        dice, length = self._dice, len(self._source)
        is_still = length == 1
        self._position += dice.uniform(20, 150) * again
        positions = int(self._position) + np.arange(count) * self._speed
        self._position += count * self._speed
        numbers = np.zeros(count, int) if is_still else there_and_back(positions, length)
        moving = dice.random() < (0.75 if is_still else 0.25)
        closer = dice.random() < (0.8 if is_still else 0.25)
        zoom = dice.uniform(1.1, 2.2) if closer else 1.0
        frames = _filmed([self._source[number] for number in numbers], dice, moving, zoom)
        for _ in range(dice.choice([0, 1, 1, 2] if is_still else [0, 0, 0, 0, 0, 1])):
            _with_actor(frames, self._footage, dice)
        return frames
