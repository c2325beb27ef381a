"""Find the peaks of a spectrogram that are likeliest to outlast noise, talk and codecs."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seenit.arrays import Floats, Ints, Mask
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
UNDER_TONE = 10 ** (-25 / 20)
"""Codecs smear noise around the start and end of a tone."""
PURE = 0.99
"""The share of a frame's power near one frequency that makes it a tone."""
HUM = 0.75
"""The share that lasts for all of the second around it that makes it hum."""
STEADY_FRAMES = 31
RISE = 1.25
"""A peak is this many times its shoulders, unlike a click, and its second's least, unlike hum."""


def find_peaks(samples: Floats, time: float, track: int) -> Soundprint:
    """The peaks of some sound whose first sample plays at `time`."""
    spectrum = _spectrogram(samples)
    frames, bins = _summits(spectrum)
    earlier, top, later = (spectrum[frames + step, bins] for step in (-1, 0, 1))
    lower, higher = (np.maximum(spectrum[frames, bins + step], 1e-9) for step in (-1, 1))
    sample = (frames + _vertex(earlier, top, later)) * HOP + WINDOW / 2
    hertz = (bins + _vertex(np.log(lower), np.log(top), np.log(higher))) * BIN_HZ

    # A voice glides, which widens its peaks. Preferring narrow ones keeps the music under talk.
    sharpness = top - 0.8 * _shoulders(spectrum, frames, bins)
    # Discounting loud bands a little spreads the peaks out, so that a filter can't take them all.
    strength = sharpness / _surroundings(spectrum)[frames // 8, bins] ** 0.25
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
    loudest, is_tone = highest.max(axis=1), _is_tone(spectrum, steady)
    tones = cv2.dilate((loudest * is_tone)[:, None], np.ones((STEADY_FRAMES, 1), np.uint8))[:, 0]
    floor = np.where(is_tone, np.inf, np.maximum(loudest * UNDER_LOUDEST, tones * UNDER_TONE))
    around = np.maximum(steady[frames, bins], _shoulders(spectrum, frames, bins))
    clear = spectrum[frames, bins] > np.maximum(floor[frames], around * RISE)
    return frames[clear], bins[clear]


def _shoulders(spectrum: Floats, frames: Ints, bins: Ints) -> Floats:
    mean: Floats = (spectrum[frames, bins - 3] + spectrum[frames, bins + 3]) / 2
    return mean


def _is_tone(spectrum: Floats, steady: Floats) -> Mask:
    """Frames that are all one pure tone, or all hum.

    They give no peaks at all, because a codec adds the same noise to the same tone every time.
    Power is weighted towards the treble, so that a heavy bass note doesn't pass for a tone.
    """
    bins = np.arange(spectrum.shape[1], dtype=np.float32)
    power = np.square(spectrum) * bins
    loudest, frames = power.argmax(axis=1), np.arange(len(power))
    totals, width = cv2.integral(power, sdepth=cv2.CV_64F), 4 + loudest // 8
    low, high = (
        totals[frames + 1, edge] - totals[frames, edge]
        for edge in np.clip((loudest - width, loudest + width + 1), 0, len(bins))
    )
    whole = power.sum(axis=1)
    is_tone: Mask = (high - low > PURE * whole) | (np.square(steady) @ bins > HUM * whole)
    return is_tone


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
