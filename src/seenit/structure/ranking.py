"""Which of several copies is the one to keep, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seenit.types import Kind


@dataclass(frozen=True)
class Looks:
    pixels: float
    """Of the picture, without bars or padding."""
    colour: bool
    sound: bool


@dataclass(frozen=True)
class Content:
    """One sequence of bytes, and the files that hold it, the oldest first."""

    id: str
    files: tuple[str, ...]
    kind: Kind
    size: int
    width: int
    height: int
    duration: float
    intact: bool
    looks: Looks


class Criterion(NamedTuple):
    measure: Callable[[Content], float]
    tolerance: float
    """The share by which a copy may fall short of the best and still count as its equal."""
    merit: str
    fault: str


CRITERIA = [
    Criterion(lambda each: each.intact, 0, "it isn't damaged", "damaged"),
    Criterion(lambda each: each.looks.sound, 0, "it has sound", "no sound"),
    Criterion(lambda each: each.looks.colour, 0, "it is in colour", "no colour"),
    Criterion(lambda each: each.looks.pixels, 0.1, "it has the most pixels", "fewer pixels"),
    Criterion(lambda each: each.duration, 0.03, "it is the longest", "shorter"),
    Criterion(lambda each: each.size, 0, "it is the largest file", "a smaller file"),
]
TIE = Criterion(lambda _: 0, 0, "it is as good as any other", "no better")


def _best(contents: Sequence[Content]) -> tuple[Content, dict[str, Criterion]]:
    """The winner, and the criterion at which each of the others fell behind."""
    left = list(contents)
    fallen: dict[str, Criterion] = {}
    for criterion in CRITERIA:
        bar = max(map(criterion.measure, left)) * (1 - criterion.tolerance)
        fallen |= {each.id: criterion for each in left if criterion.measure(each) < bar}
        left = [each for each in left if each.id not in fallen]
    return left[0], fallen | dict.fromkeys((each.id for each in left[1:]), TIE)


def ranked(contents: Sequence[Content]) -> list[tuple[Content, str]]:
    """The best first with its merit, and then the others with what each lacks."""
    best, fallen = _best(contents)
    order = [*CRITERIA, TIE]
    others = sorted(
        (each for each in contents if each is not best),
        key=lambda each: (-order.index(fallen[each.id]), -each.looks.pixels, -each.size),
    )
    merits = [each.merit for each in order if each in fallen.values()]
    merit = ", and among its equals ".join(merits[:2])
    return [(best, merit), *((each, fallen[each.id].fault) for each in others)]
