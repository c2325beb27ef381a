"""Where in a query's frame a reference's frame lies."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.matching.canvas import AREA, Canvas, cosine, detail, scaling
from seenit.picture.plainness import content
from seenit.pixels import bounds, resampled
from seenit.types import Region

KEYPOINTS = 600
REF_SIDE, QUERY_SIDE = 256, 288
RATIO = 0.88
LEAST_INLIERS = 6
TOLERANCE = 3.0
GOOD_FIT = 0.6
SEARCH_SIDE = 72

# A SIFT descriptor is 4 x 4 cells of 8 directions, so reordering it gives that of the mirror
# image or of the negative with no second detection.
_BINS = np.arange(128).reshape(4, 4, 8)
_MIRRORED = np.roll(_BINS[::-1, :, ::-1], 1, axis=2)
VARIANTS = [
    (False, _BINS.ravel()),
    (True, _MIRRORED.ravel()),
    (False, _BINS[::-1, ::-1].ravel()),
    (True, _MIRRORED[::-1, ::-1].ravel()),
]


@dataclass(frozen=True)
class Patch:
    """A region of a grey frame, looked at with its longer side at about `side` pixels."""

    frame: Pixels
    region: Region
    side: int

    def drawn(self, width: float, height: float) -> tuple[Pixels, Floats]:
        """The region at this size, and the homography from there back to the frame."""
        left, top, right, bottom = bounds(self.frame, self.region)
        pixels = resampled(self.frame[top:bottom, left:right], width, height)
        scales = (right - left) / pixels.shape[1], (bottom - top) / pixels.shape[0]
        return pixels, scaling(*scales, left, top)

    @property
    def size(self) -> Floats:
        left, top, right, bottom = bounds(self.frame, self.region)
        return np.array([right - left, bottom - top], float)

    @cached_property
    def keypoints(self) -> tuple[Floats, Floats]:
        """Places in the frame [n, 2] and RootSIFT descriptors [n, 128]."""
        pixels, to_frame = self.drawn(*self.size * min(2, self.side / self.size.max()))
        finder = cv2.SIFT.create(KEYPOINTS, contrastThreshold=0.015, enable_precise_upscale=True)
        found, descriptors = finder.detectAndCompute(pixels, None)
        if len(found) < LEAST_INLIERS:
            return np.empty((0, 2), np.float32), np.empty((0, 128), np.float32)
        places = cv2.perspectiveTransform(np.asarray(cv2.KeyPoint.convert(found))[None], to_frame)
        return places[0], np.sqrt(descriptors / descriptors.sum(1, keepdims=True).clip(1))


def _pairs(query: Floats, ref: Floats) -> tuple[Floats, Floats]:
    """Rows of each that are each other's best, by a clear margin."""
    similarity = query @ ref.T
    rows, best = np.arange(len(query)), similarity.argmax(1)
    mutual = similarity.argmax(0)[best] == rows
    first = similarity[rows, best]
    similarity[rows, best] = -1
    clear = mutual & (1 - first < RATIO**2 * (1 - similarity.max(1)))
    return rows[clear], best[clear]


def _by_keypoints(ref: Patch, query: Patch) -> Iterator[Floats]:
    (ref_places, ref_descriptors), (places, descriptors) = ref.keypoints, query.keypoints
    if not len(places) or not len(ref_places):
        return
    fits = []
    for mirrored, order in VARIANTS:
        rows, columns = _pairs(descriptors[:, order], ref_descriptors)
        if len(rows) < LEAST_INLIERS:
            continue
        flip = np.diag([-1.0 if mirrored else 1, 1, 1])
        # From query to reference, whose pixels are the unit of the tolerance.
        source, target = places[rows] * flip.diagonal()[:2].astype(np.float32), ref_places[columns]
        rigid, agreed = cv2.estimateAffinePartial2D(
            source, target, None, cv2.RANSAC, TOLERANCE, 400
        )
        if rigid is None or agreed.sum() < 4:
            continue
        if agreed.sum() >= LEAST_INLIERS - 1:
            fits.append((agreed.sum() * 1.2, np.vstack([rigid, [0, 0, 1]]) @ flip))
        free, agreed = cv2.findHomography(source, target, cv2.USAC_MAGSAC, TOLERANCE, maxIters=600)
        if free is not None and agreed.sum() > LEAST_INLIERS + 1:
            fits.append((agreed.sum(), free @ flip))
    for _, matrix in sorted(fits, key=lambda fit: fit[0], reverse=True)[:3]:
        if abs(np.linalg.det(matrix)) > 1e-9:
            yield np.linalg.inv(matrix)


def _orientations(pixels: Pixels) -> Iterator[tuple[Pixels, Floats]]:
    """As it is, mirrored, and then the other six ways, each with the homography back."""
    height, width = pixels.shape
    for swapped in False, True:
        for y in 1, -1:
            for x in 1, -1:
                back = np.array(
                    [[x, 0, (x < 0) * (width - 1)], [0, y, (y < 0) * (height - 1)], [0, 0, 1.0]]
                )
                turned = pixels[::y, ::x].T if swapped else pixels[::y, ::x]
                yield np.ascontiguousarray(turned), back[:, [1, 0, 2]] if swapped else back


def _inside(inner: Patch, outer: Patch) -> tuple[float, Floats]:
    """The best upright place for all of `inner` in `outer`, from inner's frame to outer's."""
    field, to_outer = outer.drawn(*outer.size * SEARCH_SIDE / outer.size.max())
    margin, largest = 3, (field.shape[::-1] / inner.size).min()
    field = np.pad(detail(field), margin)
    best = 0.0, np.eye(3)
    for share in np.geomspace(1, 0.36, 13):
        pixels, to_inner = inner.drawn(*inner.size * largest * share)
        if min(pixels.shape) < 10:
            break
        for _, (template, back) in zip(range(2), _orientations(detail(pixels)), strict=False):
            _, fit, _, (x, y) = cv2.minMaxLoc(
                cv2.matchTemplate(field, template, cv2.TM_CCORR_NORMED)
            )
            # A small template fits somewhere by chance.
            if (fit := fit - 6 / np.sqrt(template.size)) > best[0]:
                place = to_outer @ scaling(1, 1, x - margin, y - margin)
                best = fit, place @ np.linalg.inv(to_inner @ back)
    return best


def _by_search(ref: Patch, query: Patch) -> Iterator[Floats]:
    """For pictures too blurred, blocky or plain for keypoints: try the usual layouts."""
    (ref_pixels, to_ref), (pixels, to_query) = ref.drawn(40, 40), query.drawn(40, 40)
    ref_detail = detail(ref_pixels)
    fits = [
        (abs(cosine(ref_detail, turned)), to_query @ back @ np.linalg.inv(to_ref))
        for turned, back in _orientations(detail(pixels))
    ]
    yield max(fits, key=lambda fit: fit[0])[1]
    yield _inside(ref, query)[1]
    yield np.linalg.inv(_inside(query, ref)[1])


def reference_patch(frame: Pixels) -> Patch:
    return Patch(frame, content(frame), REF_SIDE)


def place(ref: Patch, query: Patch, thorough: bool) -> tuple[Canvas, float] | None:
    """The placement under which the two look most alike, and how alike that is."""
    pair = ref.frame, query.frame
    best: tuple[Canvas, float] | None = None
    for method, areas in (_by_keypoints, [AREA]), (_by_search, [AREA // 4, AREA]):
        canvases = []
        for placement in method(ref, query):
            with contextlib.suppress(ValueError):
                canvases.append(Canvas(placement, *pair, areas[0]).toned(*pair))
        if canvases:
            canvas = max(canvases, key=lambda canvas: canvas.likeness(*pair))
            for area in areas:
                canvas = canvas.redrawn(query.frame, area=area).refined(*pair)
            if (fit := canvas.likeness(*pair)) > (best[1] if best else 0):
                best = canvas, fit
        if not thorough or (best and best[1] > GOOD_FIT):
            break
    return best
