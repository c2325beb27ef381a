"""High dynamic range pictures as an ordinary screen shows them, after ITU-R BT.2100 and BT.2408."""

from functools import cache

import numpy as np

from seenit.arrays import Floats, Ints, Pixels

PQ, HLG = 16, 18
HDR_CURVES = (PQ, HLG)
"""Transfer characteristics, as ITU-T H.273 numbers them."""
WHITE_NITS = 203
KNEE = 0.8
"""Light up to this share of white is kept as it is, and all the rest is squeezed in above it."""
GAMMA = 2.4
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


@cache
def _light(curve: int) -> Floats:
    """The light of each 16-bit signal, where white is 1."""
    signal = np.linspace(0, 1, 1 << 16)
    if curve == PQ:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    light = nits / WHITE_NITS
    over = np.maximum(light - KNEE, 0)
    return np.asarray(np.minimum(light, KNEE) + (1 - KNEE) * over / (over + 1 - KNEE), np.float32)


def to_sdr(signal: Ints, curve: int) -> Pixels:
    import cv2

    light = cv2.transform(_light(curve).take(signal), BT2020_TO_BT709)
    return cv2.convertScaleAbs(cv2.pow(np.clip(light, 1e-8, 1), 1 / GAMMA), alpha=255)
