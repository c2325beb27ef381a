"""Lay a query's frame over a reference's, and compare their detail pixel by pixel."""

import math
from collections.abc import Iterable
from typing import Self

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.pixels import halved, to_region
from seenit.types import Region

AREA = 6000
"""Pixels enough to tell footage apart, and few enough to survive blur and small insets."""
QUIET_LEVELS = 3.0
"""Detail fainter than this is mostly compression noise, so it isn't amplified."""
RIM_KERNEL = np.ones((5, 5), np.uint8)
ECC_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 2e-3)
FREEDOMS = [(cv2.MOTION_AFFINE, 0.0), (cv2.MOTION_HOMOGRAPHY, 0.01)]
"""Each kind of warp, and the gain in likeness that it has to bring."""
TONE_BINS = 16
NO_DRIFT = np.eye(3)


def scaling(x: float, y: float, left: float = 0, top: float = 0) -> Floats:
    """The homography from a picture's pixels to where they land when scaled and then moved."""
    return np.array([[x, 0, left + (x - 1) / 2], [0, y, top + (y - 1) / 2], [0, 0, 1]])


def outline(placement: Floats, picture: Pixels) -> Floats:
    height, width = picture.shape[:2]
    corners = np.array([[[0, 0], [width, 0], [width, height], [0, height]]], np.float32) - 0.5
    return np.asarray(cv2.perspectiveTransform(corners, placement)[0])


def detail(grey: Pixels) -> Floats:
    """Band-passed and levelled in contrast, so that no caption or colour change outweighs it."""
    values = grey.astype(np.float32)
    band = cv2.GaussianBlur(values, (5, 5), 0.8) - cv2.GaussianBlur(values, (13, 13), 2.6)
    return np.asarray(band / np.sqrt(cv2.blur(band * band, (9, 9)) + QUIET_LEVELS**2))


def cosine(a: Floats, b: Floats) -> float:
    return float(np.vdot(a, b) / max(math.sqrt(np.vdot(a, a) * np.vdot(b, b)), 1e-6))


def fitted_warp(fixed: Floats, moving: Floats, motion: int, mask: Floats) -> Floats | None:
    """The small warp from one picture's pixels to where they lie in the other, if there is one."""
    warp, rows = np.eye(3, dtype=np.float32), 3 if motion == cv2.MOTION_HOMOGRAPHY else 2
    inside = mask.astype(np.uint8)
    try:
        _, warp[:rows] = cv2.findTransformECC(
            fixed, moving, warp[:rows], motion, ECC_STOP, inside, 3
        )
    except cv2.error:  # How it says that it didn't converge.
        return None
    return warp


def _vertex(before: float, at: float, after: float) -> float:
    return float((after - before) / max(2 * (2 * at - before - after), 1e-6))


class Canvas:
    """The part of a reference's frame that a query shows, at a working size.

    `placement` takes the reference's pixels to the query's. `drift` is a further warp of the
    canvas's pixels, for a copy that travels, zooms or turns. `tone` maps the reference's greys.
    """

    def __init__(
        self,
        placement: Floats,
        ref: Pixels,
        query: Pixels,
        area: int = AREA,
        tone: Pixels | None = None,
    ) -> None:
        self.placement, self.tone, self.area = placement, tone, area
        self._ref, self._query = ref, query
        self._outline = outline(placement, ref)
        shown, corners = cv2.intersectConvexConvex(self._outline, outline(np.eye(3), query))
        if not (cv2.isContourConvex(self._outline) and shown > 0.008 * query.size):
            raise ValueError("the placement is degenerate")
        corners = cv2.perspectiveTransform(corners.reshape(1, -1, 2), np.linalg.inv(placement))[0]
        covered = cv2.contourArea(corners)
        self.share = covered / ref.size
        """How much of the reference's frame the query shows."""
        if self.share < 0.04:
            raise ValueError("the placement is degenerate")
        scale = math.sqrt(min(area, covered, shown) / covered)
        (left, top), (right, bottom) = corners.min(0) + 0.5, corners.max(0) + 0.5
        self.size = max(8, round((right - left) * scale)), max(8, round((bottom - top) * scale))
        self._to_ref = scaling(1 / scale, 1 / scale, left, top)
        self._to_query = placement @ self._to_ref
        self._ref_step, self._query_step = 1 / scale, math.sqrt(shown / covered) / scale
        mask = np.zeros(self.size[::-1], np.uint8)
        inside = cv2.perspectiveTransform(corners[None], np.linalg.inv(self._to_ref))
        cv2.fillConvexPoly(mask, inside.round().astype(np.int32), 1)
        self.mask = cv2.erode(mask, RIM_KERNEL, borderValue=0).astype(np.float32)

    def redrawn(self, query: Pixels, placement: Floats | None = None, area: int = 0) -> Self:
        placement = self.placement if placement is None else placement
        return type(self)(placement, self._ref, query, area or self.area, self.tone)

    @property
    def mirrored(self) -> bool:
        return bool(cv2.contourArea(self._outline, oriented=True) < 0)

    def swept(self, drifts: Iterable[Floats]) -> Region:
        """The part of the query's frame that holds the reference's at any of these drifts."""
        placements = map(self._warp_applied, drifts)
        corners = np.concatenate([outline(placement, self._ref) for placement in placements])
        corners = ((corners + 0.5) / self._query.shape[::-1]).clip(0, 1)
        return to_region([*corners.min(0), *corners.max(0)])

    @property
    def region(self) -> Region:
        return self.swept([NO_DRIFT])

    def _warped(self, picture: Pixels, matrix: Floats, step: float, margin: int = 0) -> Pixels:
        while step >= 1.7 and min(picture.shape) >= 2:
            picture, matrix, step = halved(picture), scaling(0.5, 0.5) @ matrix, step / 2
        size = self.size[0] + 2 * margin, self.size[1] + 2 * margin
        matrix = matrix @ scaling(1, 1, -margin, -margin)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(picture, matrix, size, None, flags, cv2.BORDER_REPLICATE)

    def ref_grey(self, picture: Pixels) -> Pixels:
        return self._warped(picture, self._to_ref, self._ref_step)

    def query_grey(self, picture: Pixels, drift: Floats = NO_DRIFT, margin: int = 0) -> Pixels:
        matrix = self._to_query @ drift
        return self._warped(picture, matrix, self._query_step, margin)

    def ref(self, picture: Pixels) -> Floats:
        toned = picture if self.tone is None else cv2.LUT(picture, self.tone)
        return detail(self.ref_grey(toned)) * self.mask

    def query(self, picture: Pixels, drift: Floats = NO_DRIFT) -> Floats:
        return detail(self.query_grey(picture, drift)) * self.mask

    def in_view(self, drift: Floats) -> Floats:
        """The mask, less what this drift takes out of the query's frame."""
        frame, matrix = np.ones_like(self._query), self._to_query @ drift
        shown = cv2.warpPerspective(frame, matrix, self.size, None, cv2.WARP_INVERSE_MAP)
        return np.asarray(self.mask * cv2.erode(shown, RIM_KERNEL))

    def likeness(self, ref: Pixels, query: Pixels) -> float:
        return cosine(self.ref(ref), self.query(query))

    def follow(self, ref_detail: Floats, picture: Pixels, drift: Floats, reach: float) -> Floats:
        """The drift, slid by up to `reach` canvases to where the picture fits best."""
        margin = max(2, round(reach * max(self.size)))
        wide = detail(self.query_grey(picture, drift, margin))
        fits = np.pad(cv2.matchTemplate(wide, ref_detail, cv2.TM_CCORR), 1, "reflect")
        x, y = np.add(cv2.minMaxLoc(fits[1:-1, 1:-1])[3], 1)
        fine = _vertex(*fits[y, x - 1 : x + 2]), _vertex(*fits[y - 1 : y + 2, x])
        return np.asarray(drift @ scaling(1, 1, *(np.array([x, y]) + fine - 1 - margin)))

    def bend(self, ref_detail: Floats, picture: Pixels, drift: Floats) -> Floats:
        """The drift, zoomed and turned a little to where the picture fits best."""
        warp = fitted_warp(ref_detail, self.query(picture, drift), cv2.MOTION_AFFINE, self.mask)
        return drift if warp is None else drift @ warp

    def drift_to(self, other: "Canvas") -> Floats:
        return np.linalg.solve(self._to_query, other.placement @ self._to_ref)

    def _warp_applied(self, warp: Floats) -> Floats:
        return np.asarray(self._to_query @ warp @ np.linalg.inv(self._to_ref))

    def moved(self, warp: Floats) -> Self:
        try:
            return self.redrawn(self._query, self._warp_applied(warp))
        except ValueError:
            return self

    def toned(self, ref: Pixels, query: Pixels) -> Self:
        """With the reference's greys mapped to the query's, where negatives and such need it."""
        inside = self.mask > 0
        bins = self.ref_grey(ref)[inside] // (256 // TONE_BINS)
        counts = np.bincount(bins, minlength=TONE_BINS)
        sums = np.bincount(bins, self.query_grey(query)[inside], TONE_BINS)
        known = np.flatnonzero(counts > 10)
        if not len(known):
            return self
        levels = (known + 0.5) * 256 / TONE_BINS
        tone = np.interp(np.arange(256), levels, sums[known] / counts[known]).astype(np.uint8)
        other = type(self)(self.placement, self._ref, self._query, self.area, tone)
        rising = np.all(np.diff(tone.astype(int)) >= -1)
        gain = other.likeness(ref, query) - self.likeness(ref, query)
        return other if gain > 0.15 and not rising else self

    def refined(self, ref: Pixels, query: Pixels) -> Self:
        """With the placement polished on this pair. Perspective has to earn its extra freedom."""
        best, fit = self, self.likeness(ref, query)
        for motion, gain in FREEDOMS:
            if (warp := fitted_warp(best.ref(ref), best.query(query), motion, best.mask)) is None:
                break
            other = best.moved(warp)
            if (other_fit := other.likeness(ref, query)) > fit + gain:
                best, fit = other, other_fit
        return best
