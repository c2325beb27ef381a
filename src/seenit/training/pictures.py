"""Training pictures from a mix of images and videos."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.edits.kit import resized
from seenit.errors import NotMediaError, UnreadableError
from seenit.media.opening import open_media
from seenit.training.recipes import QUIET, Watch

ROOM_TO_CROP = 1.8
SECONDS_BETWEEN_FRAMES = 1.0
FRAMES_A_VIDEO = 60
FLAT_DEVIATION = 8
SAME_LOOK = 0.8
"""Thumbnails that correlate above this would be taught apart although they are copies."""


@dataclass(frozen=True)
class Pictures:
    pixels: list[Pixels]
    sources: list[int]
    """The file that each came from: two frames of one video may be copies of each other."""


def _look(picture: Pixels) -> Floats:
    grey = cv2.cvtColor(resized(picture, 16, 16), cv2.COLOR_RGB2GRAY).astype(np.float32).ravel()
    edges = np.concatenate([np.diff(grey), grey[16:] - grey[:-16]])
    return edges / max(float(np.linalg.norm(edges)), 1e-6)


def reading_side(size: int) -> int:
    """What to read pictures at for a network of this size, leaving room to crop."""
    return max(128, round(size * ROOM_TO_CROP))


def stacked(pictures: Sequence[Pixels], size: int) -> Pixels:
    """[n, size, size, 3], whatever their shapes."""
    return np.stack([resized(picture, size, size) for picture in pictures])


@contextmanager
def skipping(path: Path, watch: Watch) -> Iterator[None]:
    """One bad file doesn't stop a run. Files that aren't media at all need no mention."""
    try:
        yield
    except NotMediaError:
        pass
    except UnreadableError as error:
        watch.note(f"skipped {path}: {error}")


def load_pictures(paths: Iterable[Path], side: int, watch: Watch = QUIET) -> Pictures:
    """Every image and a spread of each video's frames, without flat ones and near repeats."""
    pictures, looks = Pictures([], []), []
    for source, path in enumerate(paths):
        frames: list[Pixels] = []
        with skipping(path, watch), open_media(path) as media:
            interval = max(SECONDS_BETWEEN_FRAMES, media.duration / FRAMES_A_VIDEO)
            frames = [frame.pixels for frame in media.samples(side, interval)]
        for pixels in frames:
            if min(pixels.shape[:2]) >= 48 and pixels.std(axis=(0, 1)).max() > FLAT_DEVIATION:
                pictures.pixels.append(pixels)
                pictures.sources.append(source)
                looks.append(_look(pixels))
    matrix = np.array(looks)
    kept = [i for i, look in enumerate(matrix) if not (matrix[:i] @ look > SAME_LOOK).any()]
    return Pictures([pictures.pixels[i] for i in kept], [pictures.sources[i] for i in kept])
