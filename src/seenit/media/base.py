"""What every kind of media file offers to the rest of seenit."""

import math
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
Wanted = Callable[[float], bool]

SAME_MOMENT = 1e-3
"""Some containers count in milliseconds."""
SHORT_CLIP = 4.0
SAMPLES_A_SHORT_CLIP = 6
LONGEST_HOLD = 1.0
"""A picture that stays on screen for longer is given again this often, as a new frame."""
MOST_SHOWINGS = 300
"""Of one picture, or else one wrong timestamp could make hours of work."""


def showings(start: float, end: float) -> list[float]:
    """The times at which a picture that is on screen from `start` to `end` is given."""
    count = min(max(1, math.ceil((end - start) / LONGEST_HOLD - 0.25)), MOST_SHOWINGS)
    return [start + repeat * LONGEST_HOLD for repeat in range(count)]


def fit(width: float, height: float, side: int) -> tuple[int, int]:
    """The size of a picture once it is shrunk to fit `side`."""
    scale = min(1.0, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


class Media(ABC):
    """An open file. Pictures are shrunk to fit `side` pixels, and never enlarged."""

    kind: Kind
    width: int
    height: int
    """Of the first track, as it is shown. 0 for sound."""
    problems: list[str]
    """Why the file wasn't read in full, in plain words. Complete once `samples` has ended."""

    @property
    @abstractmethod
    def duration(self) -> float:
        """Seconds of playback; 0 for an image. Exact once `samples` has run to its end.

        Before that, a file with no header to trust costs a pass over its packets.
        """

    @abstractmethod
    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: OnSound | None = None
    ) -> Iterator[Frame]:
        """Frames about `interval` seconds apart, chosen to be cheap to decode.

        Every picture track is covered, one after the other, each in time order. `on_sound` hears
        every sound track from the same pass over the file, each in time order.
        Raises `UnreadableError` if nothing at all can be decoded.
        """

    @abstractmethod
    def frames(
        self, start: float, end: float, side: int, track: int = 0, wanted: Wanted | None = None
    ) -> Iterator[Frame]:
        """Every frame shown from `start` to `end`, fully decoded, in time order.

        The first is the one on screen at `start`, so its time may be a little earlier.
        `wanted` is asked once about each frame's time, in order, but some frames ahead of what
        has been yielded. A new call ends the iterator of the one before.
        Once `samples` has read the whole file without trouble, this may use as many threads.
        """

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
