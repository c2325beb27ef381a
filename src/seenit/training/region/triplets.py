"""What the network learns from: an anchor, a video like it and one unlike it."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol, TypeVar

from seenit.arrays import Floats

T = TypeVar("T")

HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class Triplet:
    anchor: Floats
    """[frames, 9, dimensions], like the next two."""
    positive: Floats
    negative: Floats
    labels: tuple[float, float]
    """How alike the anchor is to each, from 0 to 1."""


class Triplets(Protocol):
    anchors: list[int]
    """An epoch draws one triplet for each."""

    def draw(self, anchor: int, dice: Random) -> Triplet: ...


def hold_out(items: Sequence[T]) -> tuple[list[T], list[T]]:
    """To train on, and to validate on. The same for every seed; too few to spare gives none."""
    shuffled, count = Random(0).sample(items, len(items)), int(len(items) * HELD_OUT_SHARE)
    return shuffled[count:], shuffled[:count]
