"""Turn sampled frames into descriptors."""

from collections.abc import Iterable

import numpy as np

from seenit.arrays import Pixels
from seenit.fingerprint import Descriptors
from seenit.media.base import Frame
from seenit.models.encoder import Encoder
from seenit.picture.plainness import is_flat, is_nearly_flat
from seenit.picture.views import ChooseViews, View
from seenit.pixels import cut, shrunk, to_grey

LAYOUT_SIDE = 320
VIEWS_A_BATCH = 64


def describe(
    frames: Iterable[Frame], duration: float, encoder: Encoder, choose: ChooseViews
) -> Descriptors:
    """Describe the chosen views of each frame, except flat ones. A still has no duration."""
    parts = [Descriptors.empty(encoder.dimensions)]
    waiting: list[tuple[float, int, View, Pixels]] = []

    def encode() -> None:
        times, tracks, views, pictures = zip(*waiting, strict=True)
        regions = np.array([view.region for view in views], np.float32)
        turns = np.array([view.turns for view in views], np.uint8)
        places = np.array(times), np.array(tracks, np.uint8), regions, turns
        parts.append(Descriptors(*places, *encoder(pictures)))
        waiting.clear()

    for number, frame in enumerate(frames):
        small = shrunk(frame.pixels, LAYOUT_SIDE)
        grey = to_grey(small)
        for extra, view in enumerate(choose(small, number, duration)):
            part = cut(grey, view.region)
            if not is_flat(part) and not (extra and is_nearly_flat(part)):
                picture = encoder.squared(cut(frame.pixels, *view))
                waiting.append((frame.time, frame.track, view, picture))
        if len(waiting) >= VIEWS_A_BATCH:
            encode()
    if waiting:
        encode()
    return Descriptors.joined(parts)
