"""Generated shots: a take or a still under a moving camera, with things passing in front."""

import cv2
import numpy as np
from numpy.random import Generator

from seenit.arrays import Floats, Pixels
from seenit.boundaries.changes import HEIGHT, WIDTH, thumbnail
from seenit.training.shots.footage import Footage

SPRITE = 32
MOVEMENTS = "fixed", "gentle", "lively", "whip"
OF_A_STILL, OF_A_TAKE = (0.15, 0.25, 0.42, 0.18), (0.64, 0.12, 0.08, 0.16)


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


def _whip(dice: Generator, count: int) -> Floats:
    """The speed of a swing across a third of the picture or more, eased or abrupt."""
    frames = spread(dice, 2.5, 10)
    burst = np.exp(
        -(np.abs((np.arange(count) - dice.integers(count)) / frames) ** dice.choice([2, 2, 8]))
    )
    angle = dice.choice([0, 0, np.pi, np.pi, dice.uniform(0, 2 * np.pi)])
    speed = min(0.25, spread(dice, 0.3, 1.8) / (1.8 * frames))
    return np.asarray(np.outer(burst, (np.cos(angle), np.sin(angle))) * speed)


def _travel(dice: Generator, count: int, lively: bool, whips: bool) -> Floats:
    """[count, 2] in widths of the picture: a drift, a shake, and now and then a jolt."""
    period = spread(dice, 6, 150)
    speed = np.column_stack([wander(dice, count, period), wander(dice, count, period) * 0.7])
    speed *= spread(dice, 0.006, 0.06) if lively else spread(dice, 0.0002, 0.015)
    if whips:
        speed += _whip(dice, count)
    if dice.random() < 0.25:
        speed[dice.integers(count, size=2)] += dice.normal(size=(2, 2)) * spread(dice, 0.004, 0.025)
    shake = np.column_stack([wander(dice, count, dice.uniform(1, 4)) for _ in range(2)])
    travel = speed.cumsum(0) + shake * spread(dice, 0.001, 0.025) * (dice.random() < 0.3)
    # Graphics move by whole pixels.
    step = spread(dice, 0.002, 0.01) if dice.random() < 0.15 else 1e-6
    return np.asarray(np.round((travel - travel.mean(0)) / step) * step)


def _filmed(frames: list[Pixels], dice: Generator, movement: str, zoom: float) -> Pixels:
    count, (height, width) = len(frames), frames[0].shape[:2]
    travel, scale, roll = np.zeros((count, 2)), np.full(count, 1 / zoom), np.zeros(count)
    lively, lens = (
        movement == "lively",
        np.array([[1, 0, 0.5 - WIDTH], [0, 1, 0.5 - HEIGHT], [0, 0, 1]]),
    )
    if movement != "fixed":
        travel = _travel(dice, count, lively, movement == "whip")
        reach = spread(dice, 0.1, 0.8) if lively else spread(dice, 0.005, 0.4)
        scale *= np.exp(np.tanh(wander(dice, count, spread(dice, 10, 120))) * reach)
        roll = wander(dice, count, spread(dice, 12, 90)) * spread(dice, 0.02, 0.6) * reach
    if lively:
        # Seen at a slant, near ground passes faster than far.
        lens[2] += dice.uniform(-0.4, 0.4, 2) / (WIDTH, HEIGHT) @ lens[:2]
    aim = dice.uniform(-0.5, 0.5, 2) * (1 - 1 / zoom) + 0.5
    x, y = ((aim + travel / zoom) * (width, height) - 0.5).T
    cos, sin = np.array([np.cos(roll), np.sin(roll)]) * scale * width / (2 * WIDTH)
    matrices = np.array([[cos, -sin, x], [sin, cos, y], [0 * x, 0 * x, 0 * x + 1]])
    shutter = dice.uniform(0, 1) * (dice.random() < 0.7)
    smears = (np.abs(np.diff(travel, axis=0, prepend=travel[:1])) * WIDTH * shutter).astype(int)
    filmed, flags = [], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for frame, matrix, smear in zip(
        frames, matrices.transpose(2, 0, 1) @ lens, smears, strict=True
    ):
        if movement != "fixed" or zoom != 1 or width != 2 * WIDTH:
            frame = cv2.warpPerspective(
                frame, matrix, (2 * WIDTH, 2 * HEIGHT), None, flags, cv2.BORDER_REFLECT
            )
        small = thumbnail(frame)
        filmed.append(cv2.blur(small, (smear + 1).tolist()) if smear.any() else small)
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
        if footage.takes and dice.random() < 0.55:
            chances = np.array(footage.weights) / sum(footage.weights)
            self._source = footage.takes[dice.choice(len(footage.takes), p=chances)]
        self._position = dice.uniform(0, 2 * len(self._source))
        self._speed = dice.choice([1, 1, 1, 1, 1, 2, 2, 3, 4])

    def shot(self, count: int, again: bool = False) -> Pixels:
        """uint8 [count, HEIGHT, WIDTH, 3]"""
        dice, length = self._dice, len(self._source)
        is_still = length == 1
        self._position += dice.uniform(20, 150) * again
        positions = int(self._position) + np.arange(count) * self._speed
        self._position += count * self._speed
        numbers = np.zeros(count, int) if is_still else there_and_back(positions, length)
        movement = dice.choice(MOVEMENTS, p=OF_A_STILL if is_still else OF_A_TAKE)
        zoom = spread(dice, 1.1, 2.2) if dice.random() < (0.7 if is_still else 0.2) else 1.0
        if movement == "whip":
            zoom = dice.uniform(1.5, 2.8)
        frames = _filmed([self._source[number] for number in numbers], dice, movement, zoom)
        for _ in range(dice.choice([0, 1, 1, 2] if is_still else [0, 0, 0, 0, 0, 1])):
            _with_actor(frames, self._footage, dice)
        return frames
