"""Find the peaks of a spectrogram that are likeliest to outlast noise, talk and codecs."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seenit.arrays import Floats, Ints
from seenit.media.base import SOUND_RATE
from seenit.soundprint import LOWEST_HZ, OCTAVE, TICKS, Soundprint, strongest_of_each

WINDOW = 1024
HOP = 256
BIN_HZ = SOUND_RATE / WINDOW
BINS = slice(int(LOWEST_HZ / BIN_HZ) + 2, int(3700 / BIN_HZ))
PEAKS_A_SECOND = 60
QUIETEST = 3e-5
"""The amplitude of the last bit of 16-bit sound."""
UNDER_LOUDEST = 10 ** (-50 / 20)
"""What is this far under the loudest sound of its moment is leakage or a codec's noise."""
UNDER_STEADY = 10 ** (-30 / 20)
"""A codec gives the same tone the same noise every time, and that must not match either."""
STEADY_FRAMES = 31
RISE = 1.25
"""Hum wobbles a little, but a peak is this many times the least of its second."""


def find_peaks(samples: Floats, time: float, track: int) -> Soundprint:
    """The peaks of some sound whose first sample plays at `time`."""
    spectrum = _spectrogram(samples)
    frames, bins = _summits(spectrum)
    earlier, top, later = (spectrum[frames + step, bins] for step in (-1, 0, 1))
    lower, higher = (spectrum[frames, bins + step] + 1e-9 for step in (-1, 1))
    sample = (frames + _vertex(earlier, top, later)) * HOP + WINDOW / 2
    hertz = (bins + _vertex(np.log(lower), np.log(top), np.log(higher))) * BIN_HZ

    # A voice glides, which widens its peaks. Preferring narrow ones keeps the music under talk.
    shoulders = (spectrum[frames, bins - 3] + spectrum[frames, bins + 3]) / 2
    # Discounting loud bands a little spreads the peaks out, so that a filter can't take them all.
    strength = (top - 0.8 * shoulders) / _surroundings(spectrum)[frames // 8, bins] ** 0.25
    peaks = Soundprint(
        np.full(len(top), track, np.int32),
        np.round((time + sample / SOUND_RATE) * TICKS) / TICKS,
        np.round(np.log2(hertz / LOWEST_HZ) * OCTAVE).astype(np.int16),
        np.clip(40 * np.log10(strength) + 220, 1, 255).astype(np.uint8),
    )
    peaks = peaks[strongest_of_each(np.floor(peaks.times * 2), strength, PEAKS_A_SECOND // 2)]
    return peaks[np.argsort(peaks.times, kind="stable")]


def _spectrogram(samples: Floats) -> Floats:
    """[frames, bins] of amplitude, smoothed over time to calm noise."""
    taper = (np.hanning(WINDOW) * 4 / WINDOW).astype(np.float32)
    amplitudes = np.abs(np.fft.rfft(sliding_window_view(samples, WINDOW)[::HOP] * taper))
    return cv2.sepFilter2D(amplitudes, -1, np.ones(1), cv2.getGaussianKernel(7, 1.0))


def _summits(spectrum: Floats) -> tuple[Ints, Ints]:
    """The frames and bins of local maxima, less those of silence, hum and steady tones."""
    is_summit = np.zeros(spectrum.shape, bool)
    highest = cv2.dilate(spectrum, np.ones((7, 7), np.uint8))
    is_summit[1:-1, BINS] = ((spectrum == highest) & (spectrum > QUIETEST))[1:-1, BINS]
    frames, bins = np.divmod(np.flatnonzero(is_summit), spectrum.shape[1])

    steady = cv2.erode(spectrum, np.ones((STEADY_FRAMES, 1), np.uint8))
    floor = np.maximum(highest.max(axis=1) * UNDER_LOUDEST, steady.max(axis=1) * UNDER_STEADY)
    clear = spectrum[frames, bins] > np.maximum(floor[frames], steady[frames, bins] * RISE)
    return frames[clear], bins[clear]


def _surroundings(spectrum: Floats) -> Floats:
    """[frames / 8, bins]: the amplitude within a second and half an octave either way."""
    power = cv2.blur(np.square(spectrum[::8], dtype=np.float64), (1, 9))
    totals = np.cumsum(power, axis=1)
    bins = np.arange(spectrum.shape[1])
    low, high = (bins * 0.7).astype(int), np.minimum(bins * 1.4 + 2, bins[-1]).astype(int)
    mean: Floats = (totals[:, high] - totals[:, low]) / (high - low)
    return np.sqrt(np.maximum(mean, 1e-12))


def _vertex(before: Floats, at: Floats, after: Floats) -> Floats:
    """Where a parabola through three neighbours is highest, in steps from the middle one."""
    offset: Floats = (after - before) / np.maximum(2 * ((at - before) + (at - after)), 1e-12)
    return offset
