"""The results that users see. Field names are those of the JSON lines."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["allow", "review", "flag"]
Kind = Literal["video", "image", "sound"]
Evidence = Literal["picture", "sound"]
Region = tuple[float, float, float, float]
"""Left, top, right and bottom, in fractions of the upright picture."""

VERDICTS: tuple[Verdict, ...] = ("allow", "review", "flag")
WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, order=True)
class Span:
    """Seconds from the start of playback."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Seconds in both; negative for the gap between spans that don't meet."""
        return min(self.end, other.end) - max(self.start, other.start)


@dataclass(frozen=True)
class Segment:
    """One stretch of a query that is one stretch of a reference."""

    query_start: float
    query_end: float
    ref_start: float
    ref_end: float
    speed: float = 1.0
    """Seconds of the reference that pass in a second of the query."""
    mirrored: bool = False
    region: Region = WHOLE
    """Where in the query's picture the copy is."""
    evidence: tuple[Evidence, ...] = ("picture",)
    ref_shot: Span | None = None
    """For a still found in a video: the shot that it is from."""

    @property
    def query_span(self) -> Span:
        return Span(self.query_start, self.query_end)

    @property
    def ref_span(self) -> Span:
        return Span(self.ref_start, self.ref_end)


@dataclass(frozen=True)
class Match:
    reference: str
    id: str
    score: float
    verdict: Verdict
    reasons: tuple[str, ...]
    segments: tuple[Segment, ...]
    collection: str
    label: str | None


@dataclass(frozen=True)
class Result:
    """What `check` found in one file."""

    query: str
    status: Literal["ok", "partial", "unreadable"]
    error: str | None
    verdict: Verdict
    duration: float
    matches: tuple[Match, ...]


@dataclass(frozen=True)
class Reference:
    """A registered file, identified by its content."""

    reference: str
    """The file's path when it was added, or the name it was uploaded under."""
    id: str
    sha256: str
    kind: Kind
    duration: float
    width: int
    height: int
    collection: str
    label: str | None
    added: str
    """UTC, in ISO 8601."""
    has_previews: bool
    ignored: tuple[Span, ...] = ()
    """Stretches that are not to be matched."""


@dataclass(frozen=True)
class Added:
    """What `add` did with one file."""

    reference: str
    id: str | None
    status: Literal["added", "exists", "partial", "unreadable"]
    error: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Collection:
    """A group of references. A threshold of None leaves the policy's in force."""

    name: str
    flag: float | None = None
    review: float | None = None
    evidence: tuple[Evidence, ...] = ("picture", "sound")
