"""What the picture and sound matchers hand to `decide`."""

from dataclasses import dataclass

from seenit.types import Segment


@dataclass(frozen=True)
class Finding:
    """One stretch that a query may share with one reference."""

    key: int
    """The store's number for the reference."""
    segment: Segment
    score: float
    """From 0 to 1, on the scale of a match's score."""
    notes: tuple[str, ...] = ()
    """Why it scores as it does, in plain words, such as "the motion agrees"."""
    lookalike: bool = False
    """The scene is the same, but verification showed it to be other footage."""
    static: bool = False
    """Too little moves for its place in the reference to be sure."""
    track: int = 0
    """Which of the query's picture tracks."""
