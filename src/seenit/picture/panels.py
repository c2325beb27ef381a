"""Find the rectangles that a layout is made of: insets, stacks, collages and screenshots."""

from functools import reduce

import cv2
import numpy as np

from seenit.arrays import Floats, Ints, Mask, Pixels
from seenit.pixels import overlap
from seenit.types import Region

LEAST_STEP, OVER_NEIGHBOURS, NEIGHBOUR = 4, 1.3, 3
"""A seam is a sharper step in colour than any other a few pixels from it."""
LEAST_SIDE = 0.16
LEAST_COVER = 0.36
"""The share of a panel's weakest side that must be a seam. Texture gives about 0.15."""
LINES = 8
MOST_ELONGATED = 3.0


def _seams(picture: Pixels) -> Mask:
    """Where an upright seam may run."""
    steps = reduce(cv2.max, cv2.split(cv2.absdiff(picture[:, 2:], picture[:, :-2])))
    steps = cv2.copyMakeBorder(steps, 0, 0, NEIGHBOUR + 1, NEIGHBOUR + 1, cv2.BORDER_CONSTANT)
    around = cv2.max(steps[:, : -2 * NEIGHBOUR], steps[:, 2 * NEIGHBOUR :])
    bar = cv2.convertScaleAbs(around, None, OVER_NEIGHBOURS, LEAST_STEP)
    return np.greater(steps[:, NEIGHBOUR:-NEIGHBOUR], bar)


def _lines(edges: Mask) -> tuple[Ints, Floats]:
    """The columns with the longest upright edges, both borders, and edge counts down each."""
    height, width = edges.shape
    marks = edges.view(np.uint8) * np.uint8(255)
    runs = cv2.blur(marks, (1, max(3, round(height * LEAST_SIDE * 1.4))))
    strength = runs.max(0) + 0.3 * runs.mean(0)
    strength[:3] = strength[-3:] = 0
    columns = [0, width - 1]
    while (
        len(columns) < LINES + 2
        and strength[best := int(strength.argmax())] > 255 * LEAST_COVER * 1.5
    ):
        columns.append(best)
        strength[max(0, best - 3) : best + 4] = 0
    columns.sort()
    chosen = edges[:, columns].astype(np.float32)
    chosen[:, [0, -1]] = 1
    return np.array(columns), chosen.cumsum(0)


def _sides(counts: Floats, starts: Ints, ends: Ints, first: Ints, last: Ints) -> Floats:
    """[pairs of lines, stretches]: how well both lines are drawn, less any line between them."""
    cover = ((counts[ends] - counts[starts]) / np.maximum(ends - starts, 1)[:, None]).T
    lines = np.arange(len(cover))
    between = (first[:, None] < lines) & (lines < last[:, None])
    divider = (between[:, :, None] * cover).max(1)
    weakest = np.minimum(cover[first], cover[last])
    return np.where(weakest > LEAST_COVER, weakest - np.maximum(divider - 0.5, 0), 0)


def find_panels(picture: Pixels, most: int) -> list[Region]:
    """Rectangles bounded by straight edges or by the picture's own, the clearest first."""
    height, width = picture.shape[:2]
    if min(height, width) < 32:
        return []
    xs, down_each = _lines(_seams(picture))
    ys, along_each = _lines(_seams(cv2.transpose(picture)))
    (left, right), (top, bottom) = np.triu_indices(len(xs), 1), np.triu_indices(len(ys), 1)
    upright = _sides(down_each, ys[top], ys[bottom], left, right)
    level = _sides(along_each, xs[left], xs[right], top, bottom).T
    wide, tall = (xs[right] - xs[left])[:, None], (ys[bottom] - ys[top])[None, :]
    area = wide * tall / (width * height)
    plausible = (wide > LEAST_SIDE * width) & (tall > LEAST_SIDE * height) & (area < 0.85)
    plausible &= (wide < MOST_ELONGATED * tall) & (tall < MOST_ELONGATED * wide)
    # Any two lines of a scene make a rectangle with the borders, so drawn sides count for more.
    drawn = ((left > 0) * 1 + (right < len(xs) - 1))[:, None] + (top > 0) + (bottom < len(ys) - 1)
    quality = np.minimum(upright, level)
    scores = np.where(plausible & (quality > 0), quality + 0.04 * drawn + 0.2 * np.sqrt(area), 0)
    panels: list[Region] = []
    for flat in np.argsort(-scores, axis=None)[: min(np.count_nonzero(scores), most * 4)]:
        x, y = np.unravel_index(flat, scores.shape)
        panel = (
            float(xs[left[x]] / width),
            float(ys[top[y]] / height),
            float((xs[right[x]] + 1) / width),
            float((ys[bottom[y]] + 1) / height),
        )
        if all(overlap(panel, other) < 0.75 for other in panels):
            panels.append(panel)
    return panels[:most]
