"""What changes a picture without ending the shot. Frames are float32 [n, HEIGHT, WIDTH, 3]."""

import cv2
import numpy as np
from numpy.random import Generator

from seenit.arrays import Floats
from seenit.boundaries.changes import HEIGHT, WIDTH
from seenit.training.shots.camera import spread, wander

GRAIN = np.random.default_rng(0).standard_normal((64, HEIGHT, WIDTH, 1), np.float32).repeat(3, 3)


def each_frame(values: Floats) -> Floats:
    return values.astype(np.float32).reshape(-1, 1, 1, 1)


def clouds(dice: Generator) -> Floats:
    """[HEIGHT, WIDTH, 1], smooth, from 0 to 1."""
    coarse = dice.random((dice.integers(2, 5), dice.integers(2, 6)), np.float32)
    return cv2.resize(coarse, (WIDTH, HEIGHT))[..., None]


def grade(dice: Generator) -> Floats:
    """A colour matrix [3, 4] for a scene: dim, washed out, tinted or black and white."""
    colour = dice.choice([1, 1, 1, 0.6, 0.3, 0])
    gain = spread(dice, 0.12, 1.3) if dice.random() < 0.3 else 1
    matrix = (colour * np.eye(3) + (1 - colour) / 3) * gain * dice.normal(1, 0.06, (3, 1))
    lift = dice.uniform(0, 200) * max(0, 1 - gain) * (dice.random() < 0.4)
    return np.column_stack([matrix, [lift] * 3]).astype(np.float32)


def flash(frames: Floats, dice: Generator) -> None:
    for start in dice.integers(len(frames), size=dice.choice([1, 1, 2, 5])):
        strengths = np.ones(dice.choice([1, 1, 2, 3, 4]))
        if dice.random() < 0.4:
            strengths = np.linspace(1, 0, dice.integers(2, 8), endpoint=False) ** 1.5
        lit = frames[start : start + len(strengths)]
        reach = np.ones((HEIGHT, WIDTH, 1), np.float32) if dice.random() < 0.6 else clouds(dice)
        # A rolling shutter catches a flash on some lines only.
        reach[: dice.integers(HEIGHT) * (dice.random() < 0.15)] = 0
        light = each_frame(strengths[: len(lit)]) * reach
        white = min(1, dice.uniform(0.25, 1.3))
        brighter = [(255 - lit) * white, lit * spread(dice, 0.4, 4), 220 * white]
        lit += light * brighter[dice.integers(3)]


def relight(frames: Floats, dice: Generator) -> None:
    """Exposure that settles, a lamp that is switched, or light that flickers."""
    count = len(frames)
    if dice.random() < 0.7:
        ramp = ((np.arange(count) - dice.integers(count)) / spread(dice, 1, 40)).clip(0, 1)
        stops = ramp * dice.uniform(-0.8, 0.7)
    else:
        stops = wander(dice, count, spread(dice, 1, 8)) * spread(dice, 0.03, 0.35)
    reach = clouds(dice) if dice.random() < 0.5 else np.float32(1)
    frames *= 1 + each_frame(np.expm1(stops)) * (reach * dice.normal(1, 0.2, 3).astype(np.float32))


def defocus(frames: Floats, dice: Generator) -> None:
    blurs = np.tanh(wander(dice, len(frames), spread(dice, 8, 40))) * dice.uniform(0.6, 2)
    for frame, blur in zip(frames, blurs, strict=True):
        if blur > 0.2:
            frame[:] = cv2.GaussianBlur(frame, (0, 0), blur)


def _lettering(dice: Generator, height: int, width: int) -> Floats:
    """Lines of text, as they look in a thumbnail: [height, width, 1], from 0 to 1."""
    lines = np.arange(height) % dice.integers(3, 7) < 2
    return (dice.random((height, width)) * lines[:, None])[..., None].astype(np.float32)


def caption(frames: Floats, dice: Generator, lasting: bool = False) -> None:
    """A title, a name strap or an inset, which comes and goes at once or softly."""
    count, width = len(frames), int(dice.integers(6, WIDTH + 1))
    height = int(dice.integers(2, min(16, WIDTH * HEIGHT // 5 // width) + 1))
    top = dice.choice([HEIGHT - height, int(dice.integers(HEIGHT - height + 1))])
    left = dice.integers(WIDTH - width + 1)
    start, stop = (-count, 2 * count) if lasting else np.sort(dice.integers(-9, count + 9, 2))
    clock = np.arange(count)
    shown = (np.minimum(clock - start, stop - clock) / dice.choice([1, 1, 6, 15])).clip(0, 1)
    letters = _lettering(dice, height, width)
    paint, cover = np.float32(dice.choice([255, 255, 0])), letters
    if dice.random() < 0.5:
        paint = letters * paint + (1 - letters) * dice.uniform(0, 255, 3).astype(np.float32)
        cover = np.full_like(letters, dice.uniform(0.7, 1))
    under = frames[:, top : top + height, left : left + width]
    under += (paint - under) * (each_frame(shown) * cover)


def card(count: int, dice: Generator) -> Floats:
    """Words on a plain ground."""
    ground = dice.choice([np.zeros(3), np.full(3, 250), dice.uniform(0, 255, 3)])
    picture = np.full((HEIGHT, WIDTH, 3), ground, np.float32)
    down, across = dice.integers(3, 14), dice.integers(3, 18)
    words = picture[down:-down, across:-across]
    words += ((255 if ground.mean() < 128 else 0) - words) * _lettering(dice, *words.shape[:2])
    return np.tile(picture, (count, 1, 1, 1))


def frame_with_bars(frames: Floats, dice: Generator) -> None:
    across = dice.random() < 0.5
    view = frames.swapaxes(1, 2) if across else frames
    size = dice.integers(3, 17) if across else dice.integers(2, 7)
    view[:, :size] = view[:, -size:] = dice.choice([0, 0, 0, int(dice.integers(256))])


def compress(frames: Floats, dice: Generator) -> None:
    """Grain, and errors that last until the next key frame."""
    count = len(frames)
    frames += GRAIN[dice.integers(len(GRAIN), size=count)] * spread(dice, 0.05, 1.2)
    groups = np.arange(count) // dice.integers(10, 120) + dice.integers(len(GRAIN))
    frames += GRAIN[groups % len(GRAIN)] * spread(dice, 0.1, 2.5)
