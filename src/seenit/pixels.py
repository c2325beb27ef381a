"""Small operations on pictures that several stages share."""

from collections.abc import Iterable

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.types import Region

ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def to_grey(picture: Pixels) -> Pixels:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def halved(picture: Pixels) -> Pixels:
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    even = picture[: height * 2, : width * 2]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def resampled(picture: Pixels, width: float, height: float) -> Pixels:
    """Halving has a fast path; area averaging at any other ratio costs ten times as much."""
    size = max(1, round(width)), max(1, round(height))
    while picture.shape[1] >= max(2, size[0] * 1.6) and picture.shape[0] >= max(2, size[1] * 1.6):
        picture = halved(picture)
    return cv2.resize(picture, size)


def shrunk(picture: Pixels, side: int) -> Pixels:
    """The picture with its longer side at `side`, if it is longer than that."""
    scale = side / max(picture.shape[:2])
    if scale >= 1:
        return picture
    return resampled(picture, picture.shape[1] * scale, picture.shape[0] * scale)


def to_region(edges: Iterable[float]) -> Region:
    left, top, right, bottom = (round(float(edge), 3) for edge in edges)
    return left, top, right, bottom


def bounds(picture: Pixels, region: Region) -> tuple[int, int, int, int]:
    """A region in whole pixels, never empty."""
    height, width = picture.shape[:2]
    left, top = min(round(region[0] * width), width - 1), min(round(region[1] * height), height - 1)
    right, bottom = round(region[2] * width), round(region[3] * height)
    return left, top, max(right, left + 1), max(bottom, top + 1)


def cut(picture: Pixels, region: Region, turns: int = 0) -> Pixels:
    left, top, right, bottom = bounds(picture, region)
    part = picture[top:bottom, left:right]
    return cv2.rotate(part, ROTATIONS[turns]) if turns else part


def within(outer: Region, inner: Region) -> Region:
    """`inner`, given in fractions of `outer`, in fractions of the whole picture."""
    x, y, width, height = outer[0], outer[1], outer[2] - outer[0], outer[3] - outer[1]
    return x + inner[0] * width, y + inner[1] * height, x + inner[2] * width, y + inner[3] * height


def overlap(a: Region, b: Region) -> float:
    """Intersection over union."""
    both = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return both / max((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - both, 1e-9)


def to_jpeg(picture: Pixels, quality: int) -> bytes:
    settings = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), settings)[1].tobytes()


def from_jpeg(jpeg: bytes, grey: bool = False) -> Pixels:
    mode = cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR_RGB
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), mode))
