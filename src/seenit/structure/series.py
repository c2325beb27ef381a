"""A video as time series of colour, texture, shape, position, motion and loudness."""

import math
from collections import defaultdict

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.media.base import SOUND_RATE, Media, Sound
from seenit.pixels import resampled

SIDE = 128
SIZE = 64, 48
TOLERANCES = {
    "colour": (24, 6, 6),  # The median luma and chroma, in levels.
    "texture": (0.25, 0.25),  # The logs of fine detail and of contrast.
    "shape": (0.12, 0.12),  # Upright against level edges, and both against slanted ones.
    "position": (0.04, 0.04),  # The centre of the edges, in widths and heights.
    "motion": (0.35,),  # The log of the change since the last sample.
    "loudness": (5,),  # Decibels.
}
"""How far each component of a feature may be off and still match."""
SILENCE = -70.0

Series = dict[str, Floats]
"""By feature, [samples, components], in units of `TOLERANCES`."""


def look_of(picture: Pixels) -> dict[str, Floats]:
    """The features that one picture has by itself."""
    small = cv2.cvtColor(resampled(picture, *SIZE), cv2.COLOR_RGB2YCrCb)
    luma = np.ascontiguousarray(small[..., 0])
    across, down = (each.astype(np.float32) for each in cv2.spatialGradient(luma))
    edges, angles = cv2.cartToPolar(across, down)
    edges += 1e-3
    weights = edges / edges.sum()
    centre = [weights.sum(axis) @ np.linspace(0, 1, SIZE[axis]) for axis in (0, 1)]
    return {
        "colour": np.median(small[::2, ::2], (0, 1)),
        "texture": np.log([edges.mean() + 4, luma.std() + 2]),
        "shape": np.array([np.vdot(weights, np.cos(turns * angles)) for turns in (2, 4)]),
        "position": np.array(centre),
    }


class _Meter:
    """The power of the first sound track, a step at a time."""

    def __init__(self, step: float) -> None:
        self._step = step
        self.energy: dict[int, Floats] = defaultdict(lambda: np.zeros(2))

    def hear(self, sound: Sound) -> None:
        if sound.track or not len(sound.samples):
            return
        times = sound.time + np.arange(len(sound.samples)) / SOUND_RATE
        steps = (times / self._step).astype(int)
        power = np.nan_to_num(sound.samples).clip(-4, 4) ** 2
        sums = np.column_stack([np.bincount(steps - steps[0], each) for each in (power, None)])
        for step, total in enumerate(sums, int(steps[0])):
            self.energy[step] += total

    def decibels(self, count: int) -> Floats:
        energy, samples = np.array([self.energy[step] for step in range(count)]).T
        return np.asarray(10 * np.log10(energy / samples.clip(1) + 10 ** (SILENCE / 10)))


def read_series(media: Media, step: float, threads: int = 1) -> Series:
    """One sample every `step` seconds. A feature that the file lacks is left out."""
    meter, times, before = _Meter(step), [], None
    values: dict[str, list[Floats]] = defaultdict(list)
    for frame in media.samples(SIDE, step, threads, meter.hear):
        if frame.track:
            continue
        small = resampled(frame.pixels, *SIZE)
        times.append(frame.time)
        for name, value in look_of(small).items():
            values[name].append(value)
        if before is not None:
            change = np.log1p([cv2.norm(small, before, cv2.NORM_L1) / small.size])
            values["motion"] += [change] * (len(times) - len(values["motion"]))
        before = small
    count = max(1, math.ceil(media.duration / step - 0.5))
    shown = (np.searchsorted(times, (np.arange(count) + 0.5) * step) - 1).clip(0)
    series = {name: np.array(column)[shown] for name, column in values.items()}
    if (loudness := meter.decibels(count)).max() > SILENCE + 6:
        series["loudness"] = loudness[:, None]
    return {name: column / TOLERANCES[name] for name, column in series.items()}
