"""Shots as users see them. Field names are those of the JSON lines."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Transition = Literal["cut", "dissolve", "fade", "wipe", "unknown"]
"""`unknown` comes from the placenet method, which doesn't tell the kinds apart."""
Method = Literal["network", "placenet"]
METHODS: tuple[Method, ...] = ("network", "placenet")


class Boundary(NamedTuple):
    time: float
    """Of the new shot's first frame: the middle of a gradual transition."""
    transition: Transition
    start: float
    end: float


@dataclass(frozen=True)
class Shot:
    """Each shot ends where the next starts."""

    start: float
    end: float
    transition: Transition | None
    """How the shot begins. None for the first."""
    transition_start: float
    transition_end: float
    """The stretch around `start` in which two shots are mixed. It is empty for a cut."""
    start_frame: int
    end_frame: int
    """Counted from 0 at the video's `frame_rate`. `end_frame` is the first that isn't in it."""


@dataclass(frozen=True)
class Shots:
    """What `shots` found in one file."""

    video: str
    status: Literal["ok", "partial", "unreadable"]
    error: str | None
    duration: float
    frame_rate: float
    """The usual rate, where it varies."""
    shots: tuple[Shot, ...]

    def at(self, time: float) -> Shot | None:
        """The shot that is on screen at a moment."""
        return next((shot for shot in self.shots if shot.start <= time < shot.end), None)


def between(
    boundaries: Sequence[Boundary], duration: float, last_time: float, rate: float
) -> tuple[Shot, ...]:
    """The shots of a video whose last frame is shown at `last_time`."""
    shots: list[Shot] = []
    for opening, closing in itertools.pairwise([None, *boundaries, None]):
        start, transition, mixed_from, mixed_to = opening or (0.0, None, 0.0, 0.0)
        end = closing.time if closing else max(duration, last_time)
        # Where the rate varies, a short shot may fall between two beats of the usual one.
        first = shots[-1].end_frame if shots else 0
        last = max(first + 1, round(end * rate) if closing else round(last_time * rate) + 1)
        shots.append(Shot(start, end, transition, mixed_from, mixed_to, first, last))
    return tuple(shots)
