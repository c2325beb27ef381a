"""Pictures and parts of pictures that show nothing: black, bars, borders and title cards."""

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.pixels import resampled
from seenit.types import WHOLE, Region

EDGE_LEVELS = 4
"""Compression noise and smooth gradients stay below this, once a picture is small."""
LEAST_EDGE_SHARE = 0.012
CORNER, LEAST_CORNER_SHARE = 3e-5, 0.2
BORDER_LEVELS = 10
SMALLEST_CONTENT = 0.2


def is_flat(grey: Pixels) -> bool:
    """Flat pictures all look alike to a network, so they are never described."""
    edges = np.abs(cv2.Laplacian(resampled(grey, 48, 48), cv2.CV_16S)[1:-1, 1:-1]) > EDGE_LEVELS * 2
    return bool(np.count_nonzero(edges) < LEAST_EDGE_SHARE * edges.size)


def is_nearly_flat(grey: Pixels) -> bool:
    """A crop with hardly a corner in it, such as a wall and a skyline, resembles too much."""
    corners = cv2.cornerMinEigenVal(resampled(grey, 48, 48), 3) > CORNER
    return bool(np.count_nonzero(corners) < LEAST_CORNER_SHARE * corners.size)


def is_plain(grey: Pixels) -> bool:
    """Colour bars or a few words on a plain ground: many unrelated videos hold the very same."""
    small = resampled(grey, 160, 96)
    tiles = small.reshape(12, 8, 20, 8).transpose(0, 2, 1, 3).astype(np.int16)
    across, down = (np.abs(np.diff(tiles, axis=axis)).mean((2, 3)) for axis in (3, 2))
    detail = np.minimum(across, down)
    return bool((detail < 0.3).mean() > 0.72 and (detail > 1.5).mean() < 0.16)


def is_drawn(grey: Pixels) -> bool:
    """A screenshot or a graphic, by its areas of one colour, which photographs seldom have."""
    tiles = resampled(grey, 256, 256).reshape(32, 8, 32, 8)
    return bool((np.ptp(tiles, axis=(1, 3)) <= 2).mean() > 0.25)


def content(grey: Pixels) -> Region:
    """The picture without bars or padding of one colour."""
    height, width = grey.shape
    columns = np.flatnonzero(np.ptp(grey, axis=0) > BORDER_LEVELS)
    if not len(columns) or np.ptp(columns) < SMALLEST_CONTENT * width:
        return WHOLE
    left, right = int(columns[0]), int(columns[-1]) + 1
    # Side bars cross every row, so they come off before the rows are looked at.
    rows = np.flatnonzero(np.ptp(grey[:, left:right], axis=1) > BORDER_LEVELS)
    if not len(rows) or np.ptp(rows) < SMALLEST_CONTENT * height:
        return WHOLE
    return left / width, int(rows[0]) / height, right / width, (int(rows[-1]) + 1) / height
