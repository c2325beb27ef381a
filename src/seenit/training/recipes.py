"""Settings and progress of a training run. The command line loads these without torch."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import TypeVar

from seenit.errors import SeenitError

T = TypeVar("T")


def setting(default: T, help: str, least: float = 0, most: float = math.inf) -> T:
    """A field of a recipe, which becomes an option. Numbers are held to `least` and `most`."""
    return field(default=default, metadata={"help": help, "range": (least, most)})


@dataclass(frozen=True)
class Recipe:
    """Everything but the data that decides what a run computes."""

    seed: int = setting(0, "starts every random choice", most=2**32 - 1)

    def __post_init__(self) -> None:
        for entry in fields(self):
            value, (least, most) = getattr(self, entry.name), entry.metadata["range"]
            if not isinstance(value, str) and not (least <= value <= most and value < math.inf):
                bounds = f"from {least} to {most}" if most < math.inf else f"at least {least}"
                raise SeenitError(f"{entry.name} must be {bounds}, not {value}")


class Watch:
    """Hears how a run is going. This one ignores it."""

    def advance(self, stage: str, done: float, loss: float | None = None) -> None:
        """`done` is the stage's share that is behind us."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def each(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        for number, item in enumerate(items):
            self.advance(stage, number / len(items))
            yield item


QUIET = Watch()
