"""Hard negatives: other files that look like an anchor before anything has been learnt."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from seenit.arrays import Floats
from seenit.models.region import sketch
from seenit.training.region.footage import Footage
from seenit.training.region.sequences import frame_matrix, padded

NEAREST = 24
FRAMES_COMPARED = 64
SAME_WORK = 0.8
"""Files with two frames this alike may well be copies, so neither is the other's negative."""


class Miner:
    def __init__(self, footage: Footage, sources: Sequence[int]) -> None:
        """Negatives are sought among `sources` only."""
        self._footage = footage
        self._owners = np.repeat(sources, footage.versions)
        self._looks = np.array([look for source in sources for look in self._looks_of(source)])
        self.are_copies = cache(self._are_copies)
        self.nearest = cache(self._nearest)

    def _looks_of(self, source: int) -> Floats:
        versions = self._footage[source]
        return sketch(versions.reshape(len(versions), -1, versions.shape[-1]))

    def _are_copies(self, first: int, second: int) -> bool:
        videos = (self._footage[source][0] for source in (first, second))
        spread = [video[:: 1 + len(video) // FRAMES_COMPARED] for video in videos]
        features = padded(spread, FRAMES_COMPARED).features
        return first == second or bool(frame_matrix(*features.chunk(2)).max() > SAME_WORK)

    def _nearest(self, source: int, version: int) -> list[tuple[int, int]]:
        """Sources and versions. Edited versions count: two letterboxed videos look alike."""
        order = np.argsort(-(self._looks @ self._looks_of(source)[version]))
        found = []
        for row in order.tolist():
            if not self.are_copies(source, other := int(self._owners[row])):
                found.append((other, row % self._footage.versions))
                if len(found) == NEAREST:
                    break
        return found
