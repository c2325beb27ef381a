"""Tell an edited copy of one picture from another photograph of the same thing.

Two photographs of a place can share a homography, but not their parallax or their fine detail.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.matching.canvas import Canvas, cosine
from seenit.picture.plainness import is_plain

FINE_AREA = 70_000
TILE = 16
TEXTURED = 0.08
SAME_TILE = 0.75
SHIFTS = [(x * r, y * r) for r in (1, 2, 4) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


@dataclass(frozen=True)
class Resemblance:
    coarse: float
    fine: float
    """The correlation of detail, in a thumbnail and at up to 300 pixels across."""
    exact: float
    """The share of the reference's textured tiles that the query shows as they are."""
    parallax: float
    """Of the tiles that it shows, the share that are out of place."""
    plain: bool


def resemblance(canvas: Canvas, ref: Pixels, query: Pixels) -> Resemblance:
    fine = canvas.redrawn(query, area=FINE_AREA).refined(ref, query)
    ours, theirs = fine.ref(ref), fine.query(query)
    grid = max(1, fine.size[0] // TILE), max(1, fine.size[1] // TILE)

    def by_tile(values: Floats) -> Floats:
        return cv2.resize(values, grid, interpolation=cv2.INTER_AREA)

    energy = by_tile(ours * ours)
    scale = np.sqrt(energy * by_tile(theirs * theirs)) + 1e-3
    textured = energy > TEXTURED
    in_place = (by_tile(ours * theirs) / scale)[textured]
    moved = np.max([by_tile(ours * np.roll(theirs, by, (0, 1))) / scale for by in SHIFTS], 0)[
        textured
    ]
    displaced = (moved > SAME_TILE - 0.1) & (moved > in_place + 0.08)
    exact = (in_place > SAME_TILE) & ~displaced
    return Resemblance(
        canvas.likeness(ref, query),
        cosine(ours, theirs),
        float(exact.sum() / (textured.sum() + 3)),
        float(displaced.sum() / (displaced.sum() + exact.sum() + 3)),
        is_plain(ref),
    )
