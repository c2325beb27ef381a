"""Tell an edited copy of one picture from another photograph of the same thing.

Two photographs of a place can share a homography, but not their parallax or their fine detail.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.matching.canvas import Canvas, cosine, outline
from seenit.picture.plainness import is_drawn, is_plain

FINE_AREA = 40_000
TILE = 10
TEXTURED = 0.06
SAME_TILE, OTHER_TILE = 0.7, 0.45
MOST_CHANGED = 0.1
DIRECTIONS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


@dataclass(frozen=True)
class Tiles:
    """How two pictures agree at one size, tile by tile."""

    likeness: float
    """The correlation of their detail."""
    pinned: int
    """Tiles that agree where they are and nowhere near. A horizon can't do that; a corner can."""
    pinnable: int
    """Tiles that would be pinned if the query were the reference itself."""
    displaced: int
    """Tiles that agree well, but only once they are moved."""
    changed: int
    """Tiles that show something else."""


@dataclass(frozen=True)
class Resemblance:
    coarse: Tiles
    fine: Tiles
    plain: bool
    panned: bool
    """Each shows some of the scene that the other doesn't, which no edit of one can do."""
    redrawn: bool
    """It is a graphic and a part differs, as between two screenshots of one program."""


def compare_tiles(ours: Floats, theirs: Floats) -> Tiles:
    rows, columns = (max(1, side // TILE) for side in ours.shape)
    ours, theirs = (
        np.ascontiguousarray(x[: rows * TILE, : columns * TILE]) for x in (ours, theirs)
    )

    def by_tile(values: Floats) -> Floats:
        return cv2.resize(values, (columns, rows), interpolation=cv2.INTER_AREA)

    energy = by_tile(ours * ours)

    def fit(other: Floats, by: tuple[int, int]) -> Floats:
        moved = np.roll(other, by, (0, 1))
        return np.asarray(by_tile(ours * moved) / np.sqrt(energy * by_tile(moved * moved) + 1e-4))

    def best_fit(other: Floats, distance: int) -> Floats:
        return np.asarray(
            np.max([fit(other, (x * distance, y * distance)) for x, y in DIRECTIONS], 0)
        )

    textured = energy > TEXTURED
    in_place, near, far = fit(theirs, (0, 0)), best_fit(theirs, 1), best_fit(theirs, 3)
    pinnable = textured & (best_fit(ours, 3) < 0.6)
    pinned = pinnable & (in_place > SAME_TILE) & (in_place > far + 0.2) & (in_place > near - 0.03)
    moved = np.maximum.reduce([near, best_fit(theirs, 2), far])
    displaced = pinnable & (moved > SAME_TILE + 0.05) & (moved > in_place + 0.1)
    changed = pinnable & (np.maximum(in_place, near) < OTHER_TILE)
    counts = (int(tiles.sum()) for tiles in (pinned, pinnable, displaced, changed))
    return Tiles(cosine(ours, theirs), *counts)


def _along(picture: Pixels, lines: Floats) -> Floats:
    return cv2.remap(picture, lines[..., 0], lines[..., 1], cv2.INTER_LINEAR).astype(np.float32)


def _goes_on(canvas: Canvas, ref: Pixels, query: Pixels, start: Floats, end: Floats) -> bool:
    """Whether the query shows the reference up to this side, and then carries on with no seam."""
    side, centre = np.linspace(start, end, 160), outline(canvas.placement, ref).mean(0)
    outward = np.array([end[1] - start[1], start[0] - end[0]]) / np.linalg.norm(end - start)
    outward *= np.sign(outward @ (start - centre)) * max(1.5, max(query.shape) / 250)
    lines = (side + np.multiply.outer([-3, -1, 1, 3], outward)[:, None]).astype(np.float32)
    shown = ((lines >= 0) & (lines < query.shape[::-1])).all((0, 2))
    if shown.mean() < 0.3:
        return False
    levels = _along(query, lines)[:, shown]
    steps = np.abs(np.diff(levels, axis=0)).mean(1)
    own = _along(ref, cv2.perspectiveTransform(lines, np.linalg.inv(canvas.placement)))[0, shown]
    reaches = abs(cosine(own - own.mean(), levels[0] - levels[0].mean())) > 0.5
    return bool(reaches and levels[3].std() > 6 and steps.max() < 2 * steps.min() + 1.5)


def _panned(canvas: Canvas, ref: Pixels, query: Pixels) -> bool:
    corners = outline(canvas.placement, ref)
    sides = zip(corners, np.roll(corners, 1, 0), strict=True)
    return canvas.share < 0.99 and any(_goes_on(canvas, ref, query, *side) for side in sides)


def resemblance(canvas: Canvas, ref: Pixels, query: Pixels) -> Resemblance:
    coarse = compare_tiles(canvas.ref(ref), canvas.query(query))
    closer = canvas.redrawn(query, area=FINE_AREA)
    if coarse.likeness > 0.35:
        closer = closer.refined(ref, query)
    fine = compare_tiles(closer.ref(ref), closer.query(query))
    differs = fine.changed > MOST_CHANGED * fine.pinnable
    panned = _panned(closer, ref, query)
    return Resemblance(coarse, fine, is_plain(ref), panned, differs and is_drawn(ref))
