"""Triplets cut together from edited copies, so that the overlap of each pair is known exactly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.edits.video import SPEEDS
from seenit.errors import SeenitError
from seenit.training.region.footage import FRAMES_AN_EDIT, Footage
from seenit.training.region.mining import Miner
from seenit.training.region.triplets import Triplet, hold_out

MOST_CUTS = 3
HARD_SHARE = 0.3
"""Of negatives. With many more, looking like the anchor becomes the mark of a negative."""
TRIES = 20


@dataclass(frozen=True)
class Cut:
    """Frames `start` up to `end` of one version of one file, shown as `length` frames."""

    source: int
    version: int
    start: int
    end: int
    length: int

    @property
    def indices(self) -> Ints:
        return self.start + np.arange(self.length) * (self.end - self.start) // self.length


def overlap(anchor: Sequence[Cut], other: Sequence[Cut]) -> float:
    """The share of the anchor's frames that show a moment which the other video has too."""
    shared = 0
    for cut in anchor:
        spans = [(one.start, one.end) for one in other if one.source == cut.source]
        shared += sum(any(start <= i < end for start, end in spans) for i in cut.indices)
    return shared / sum(cut.length for cut in anchor)


def joined(footage: Footage, cuts: Sequence[Cut]) -> Floats:
    return np.concatenate([footage[cut.source][cut.version, cut.indices] for cut in cuts])


def retimed(cut: Cut, longest: int, dice: Random) -> Cut:
    """At another speed, now and then. A still is held for a few frames."""
    speed = dice.choice(list(SPEEDS.values())) if dice.random() < 0.4 else 1
    frames = cut.end - cut.start
    length = dice.randint(2, 6) if frames == 1 else math.ceil(frames / speed)
    return replace(cut, length=min(length, longest))


class Generated:
    """Excerpts, at any speed, reordered and set among other footage."""

    def __init__(self, footage: Footage, sources: Sequence[int], most_frames: int) -> None:
        self._footage, self._most_frames = footage, most_frames
        self._by_stillness = {
            is_still: [source for source in sources if (footage.lengths[source] == 1) == is_still]
            for is_still in (False, True)
        }
        self._miner = Miner(footage, sources)
        self.anchors = [
            source
            for source in sources
            if self._miner.nearest(source, 0)
            for _ in range(math.ceil(footage.lengths[source] / FRAMES_AN_EDIT))
        ]

    def _excerpt(self, source: int, version: int, length: int, dice: Random) -> Cut:
        frames = self._footage.lengths[source]
        length = min(frames, length)
        start = dice.randint(0, frames - length)
        return Cut(source, version, start, start + length, length)

    def _copy(self, cut: Cut, longest: int, dice: Random) -> Cut:
        """Most of the same stretch, in another version."""
        version = dice.choice([v for v in range(self._footage.versions) if v != cut.version])
        slack = (cut.end - cut.start) // 3
        start = max(0, cut.start + dice.randint(-slack, slack))
        end = min(self._footage.lengths[cut.source], cut.end + dice.randint(-slack, slack))
        return retimed(Cut(cut.source, version, start, end, end - start), longest, dice)

    def _stranger(self, to: Sequence[Cut], like: Cut, hard: bool, dice: Random) -> list[Cut]:
        """One cut that has nothing of `to` in it; none if there is no such footage.

        It takes after `like` in length and in being still or moving, or those would give it away.
        """
        is_still = self._footage.lengths[like.source] == 1
        peers = self._by_stillness[is_still]
        mined = self._miner.nearest(to[0].source, to[0].version) if hard else []
        mined = [pair for pair in mined if (self._footage.lengths[pair[0]] == 1) == is_still]
        candidates = [
            *dice.sample(mined, min(len(mined), TRIES)),
            *((dice.choice(peers), dice.randrange(self._footage.versions)) for _ in range(TRIES)),
            *self._miner.nearest(to[0].source, 0),
        ]
        for source, version in candidates:
            if not any(self._miner.are_copies(cut.source, source) for cut in to):
                cut = self._excerpt(source, version, like.end - like.start, dice)
                return [replace(cut, length=like.length)]
        return []

    def cuts(self, source: int, dice: Random) -> tuple[list[Cut], list[Cut], list[Cut]]:
        count = dice.choice([1, 1, 2, MOST_CUTS])
        longest = self._most_frames // count

        def any_cut(source: int) -> Cut:
            # References are mostly unedited, so over half of these are.
            version = dice.choice([0, dice.randrange(self._footage.versions)])
            cut = self._excerpt(source, version, dice.randint(2, longest), dice)
            return retimed(cut, longest, dice)

        anchor = [any_cut(source)]
        positive = [self._copy(anchor[0], longest, dice)]
        for _ in range(count - 1):
            extra, where = any_cut(dice.choice(self.anchors)), dice.random()
            if where < 0.5:
                anchor.append(extra)
            if where < 0.3:
                positive.append(self._copy(extra, longest, dice))
            elif where >= 0.5:
                positive += self._stranger(anchor, extra, False, dice)
        hard = dice.random() < HARD_SHARE
        negative = [cut for like in positive for cut in self._stranger(anchor, like, hard, dice)]
        if not negative:
            # Among few files an anchor may show them all. Its first cut alone has a stranger.
            del anchor[1:]
            negative = self._stranger(anchor, positive[0], hard, dice)
        for cuts in anchor, positive, negative:
            dice.shuffle(cuts)
        return anchor, positive, negative

    def draw(self, anchor: int, dice: Random) -> Triplet:
        first, positive, negative = self.cuts(anchor, dice)
        return Triplet(
            joined(self._footage, first),
            joined(self._footage, positive),
            joined(self._footage, negative),
            (overlap(first, positive), overlap(first, negative)),
        )


def generated_triplets(footage: Footage, most_frames: int) -> tuple[Generated, Generated]:
    """To train on and to validate on, with no file in both."""
    if len(footage) >= 2:
        training, validation = (
            Generated(footage, sources, most_frames) for sources in hold_out(range(len(footage)))
        )
        if training.anchors:
            return training, validation
    raise SeenitError("training needs at least two videos that aren't copies of each other")
