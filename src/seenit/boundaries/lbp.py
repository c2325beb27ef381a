"""LBP-SVD: a picture's texture in 58 numbers."""

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels

CELL, CELLS_A_SIDE = 16, 8
"""There must be as many cells as patterns for each pattern to have a singular value."""
SIDE = CELL * CELLS_A_SIDE
NEIGHBOURS = (0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)
UNIFORM = [code for code in range(256) if (code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2]
"""The patterns whose ring of bits changes at most twice."""
_LINES = np.arange(SIDE) // CELL
_FIRST_BINS = 256 * (_LINES[:, None] * CELLS_A_SIDE + _LINES)


def lbp_svd(picture: Pixels) -> Floats:
    """The singular values of the cells' histograms of uniform patterns, scaled to sum to 1."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, (SIDE + 2, SIDE + 2), interpolation=cv2.INTER_AREA)
    codes = np.zeros((SIDE, SIDE), np.uint8)
    for bit, (y, x) in enumerate(NEIGHBOURS):
        codes |= (grey[y : y + SIDE, x : x + SIDE] > grey[1:-1, 1:-1]).astype(np.uint8) << bit
    counts = np.bincount((_FIRST_BINS + codes).ravel(), minlength=256 * CELLS_A_SIDE**2)
    values = np.linalg.svdvals(counts.reshape(-1, 256)[:, UNIFORM])
    return np.asarray(values / max(values.sum(), 1))
