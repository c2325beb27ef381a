"""What every kind of media file offers to the rest of seenit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

from seenit.arrays import Floats, Pixels
from seenit.types import Kind

SOUND_RATE = 8000


@dataclass(frozen=True)
class Frame:
    """A picture as a player shows it: upright, square pixels, 8-bit RGB."""

    time: float
    pixels: Pixels
    track: int = 0


@dataclass(frozen=True)
class Sound:
    """A piece of one sound track: mono float32 samples at `SOUND_RATE`."""

    time: float
    samples: Floats
    track: int = 0


OnSound = Callable[[Sound], None]


class Media(ABC):
    """An open file. Pictures are shrunk to fit `side` pixels, and never enlarged."""

    kind: Kind
    width: int
    height: int
    duration: float
    """Seconds of playback; 0 for an image. Exact once `samples` has run to its end."""
    problems: list[str]
    """Why the file wasn't read in full, in plain words. Complete once `samples` has ended."""

    @abstractmethod
    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: OnSound | None = None
    ) -> Iterator[Frame]:
        """Frames about `interval` seconds apart, chosen to be cheap to decode.

        Every picture track is covered, one after the other, each in time order. `on_sound` hears
        every sound track from the same pass over the file, each in time order.
        """

    @abstractmethod
    def frames(self, start: float, end: float, side: int, track: int = 0) -> Iterator[Frame]:
        """Every frame shown from `start` to `end`, fully decoded, in time order."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
