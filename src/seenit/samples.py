"""Generated pictures and clips for the demo and the tests. The same seed gives the same one."""

from collections.abc import Iterator

import cv2
import numpy as np

from seenit.arrays import Pixels

RATE = 12
SHOT_SECONDS = 4


def picture(seed: int, width: int = 480, height: int = 270) -> Pixels:
    """Shapes of every size over clouds, which has a photograph's mix of coarse and fine detail."""
    dice = np.random.default_rng(seed)
    palette = dice.integers(0, 256, (5, 3))
    clouds = palette[dice.integers(0, 5, (3, 4))].astype(np.uint8)
    canvas = cv2.resize(clouds, (width, height), interpolation=cv2.INTER_CUBIC)
    corners, count = dice.integers(3, 9), dice.integers(40, 200)
    for radius in np.sort(dice.pareto(1.3, count).clip(0, 9) + 1)[::-1] * width / 50:
        centre, squash = dice.random(2) * (width, height), dice.uniform(0.3, 1.2, 2)
        angles = np.sort(dice.uniform(0, 2 * np.pi, corners))
        outline = centre + radius * squash * np.column_stack([np.cos(angles), np.sin(angles)])
        colour = (dice.choice(palette) + dice.normal(0, 35, 3)).clip(0, 255)
        cv2.fillPoly(canvas, [outline.astype(np.int32)], colour.tolist(), cv2.LINE_AA)
    return canvas


def take(
    scene: int, action: int, seconds: float, width: int = 480, height: int = 270, sway: float = 0.1
) -> Iterator[Pixels]:
    """One shot at `RATE`. The same scene with another action and no sway is a fixed camera."""
    dice = np.random.default_rng([scene, action])
    backdrop = picture(scene, round(width * (1 + 2 * sway)), round(height * (1 + 2 * sway)))
    actors = [picture(scene * 7 + actor + 10**6, height // 4, height // 4) for actor in range(3)]
    speeds, phases = dice.uniform(0.2, 0.9, (2, 4, 2)), dice.uniform(0, 2 * np.pi, (2, 4, 2))
    for number in range(round(seconds * RATE)):
        camera, *places = 0.5 + np.sin(phases + speeds * number / RATE).mean(0) / 2
        left, top = (camera * 2 * sway * (width, height)).astype(int)
        frame = backdrop[top : top + height, left : left + width].copy()
        for actor, place in zip(actors, places, strict=True):
            x, y = (place * (np.array([width, height]) - len(actor))).astype(int)
            frame[y : y + len(actor), x : x + len(actor)] = actor
        yield frame


def clip(seed: int, seconds: float, width: int = 480, height: int = 270) -> Iterator[Pixels]:
    """Frames at `RATE`, with a cut to a new scene every `SHOT_SECONDS`."""
    for shot, start in enumerate(np.arange(0, seconds, SHOT_SECONDS)):
        yield from take(seed * 1000 + shot, 0, min(SHOT_SECONDS, seconds - start), width, height)
