"""Single takes and stills to make edits from."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.boundaries.candidates import jumps, runs
from seenit.boundaries.changes import HEIGHT, WIDTH, are_blank, greys, thumbnail
from seenit.boundaries.scanning import SHORTEST_STEP, SIDE, every_frame
from seenit.edits.kit import resized
from seenit.media.base import Media
from seenit.media.opening import open_media
from seenit.training.pictures import FLAT_DEVIATION, skipping
from seenit.training.recipes import QUIET, Watch

STILL = 160, 108
FRAMES_A_VIDEO = 3000
SHORTEST_TAKE = 24
FADE_FRAMES = 30
"""What lies this near to a blank frame may be part of a fade."""
SAME_SHOT = 0.9


@dataclass
class Footage:
    takes: list[Pixels] = field(default_factory=list)
    """Each [frames, 2 * HEIGHT, 2 * WIDTH, 3]."""
    weights: list[float] = field(default_factory=list)
    """How often to draw each, so that no long video crowds the others out."""
    stills: list[Pixels] = field(default_factory=list)


def _frames(media: Media) -> Iterator[Pixels]:
    kept = -1.0
    for frame in every_frame(media, SIDE):
        if frame.time - kept >= SHORTEST_STEP:
            kept, pixels = frame.time, frame.pixels
            pixels = cv2.transpose(pixels) if pixels.shape[0] > pixels.shape[1] else pixels
            yield resized(pixels, 2 * WIDTH, 2 * HEIGHT)


def single_takes(frames: Pixels) -> list[Pixels]:
    """The stretches with nothing in them that could be a cut or a fade."""
    small = np.stack([thumbnail(frame) for frame in frames])
    grey = greys(small).reshape(len(small), -1).astype(np.float32)
    grey -= grey.mean(1, keepdims=True)
    grey /= np.linalg.norm(grey, axis=1, keepdims=True) + 1e-3
    alike = np.append(1, (grey[1:] * grey[:-1]).sum(1))
    doubtful = jumps(small, over=1.8, least=5) & (alike < SAME_SHOT)
    for start, stop in runs(are_blank(small)):
        doubtful[max(0, start - FADE_FRAMES) : stop + FADE_FRAMES] = True
    return [frames[start:stop] for start, stop in runs(~doubtful) if stop - start >= SHORTEST_TAKE]


def load_footage(paths: Iterable[Path], watch: Watch = QUIET) -> Footage:
    footage = Footage()
    for path in paths:
        with skipping(path, watch), open_media(path) as media:
            if media.kind == "image":
                still = resized(next(media.samples(2 * STILL[0], 1)).pixels, *STILL)
                if still.std() > FLAT_DEVIATION:
                    footage.stills.append(still)
            elif media.kind == "video":
                frames = list(itertools.islice(_frames(media), FRAMES_A_VIDEO))
                takes = single_takes(np.stack(frames)) if frames else []
                footage.takes += takes
                footage.weights += [len(take) / len(frames) ** 0.35 for take in takes]
                footage.stills += [resized(take[len(take) // 2], *STILL) for take in takes]
    return footage
