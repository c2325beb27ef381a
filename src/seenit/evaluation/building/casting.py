"""Which files are registered, which are held back as unrelated, and which play lookalikes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from random import Random

from seenit.evaluation.building.survey import Source, unit_rows
from seenit.evaluation.building.twins import shared_moments

SHORTEST = 2.0
LONG_ENOUGH = 4.5
"""Seconds of video that a full-length excerpt needs."""
HELD_BACK = 0.25
LEAST_UNRELATED = 0.15

LEADER_SECONDS = 3.0
LEADER_REFERENCES = 5

SPLIT_AT_LEAST = 11.0
GAP = 2.0
"""Seconds left out between the registered part of a split video and its other moments."""
LONGEST_REWRITTEN = 20.0
"""A split reference is encoded again, so this bounds its cost."""
MOST_SPLITS = 9


@dataclass(frozen=True)
class Footage:
    """The stretch of a source that queries may be cut from."""

    source: Source
    start: float
    end: float
    reference: str | None = None
    """The id that it is registered under."""
    leader: float = 0.0
    """Seconds of shared leader that come before it in the registered file."""
    likeness: str = ""

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def is_rewritten(self) -> bool:
        return bool(self.leader) or self.length < self.source.duration


@dataclass
class Cast:
    references: list[Footage] = field(default_factory=list)
    unrelated: list[Footage] = field(default_factory=list)
    lookalikes: list[Footage] = field(default_factory=list)


def cast(sources: Sequence[Source], scenes: Mapping[Path, str], most: int, dice: Random) -> Cast:
    """Share out files of one kind, none a copy of another, registering up to `most` of them."""
    by_scene: dict[str, list[Footage]] = defaultdict(list)
    for source in dice.sample(sources, len(sources)):
        if source.kind == "image" or source.duration >= SHORTEST:
            by_scene[scenes.get(source.path, "")].append(Footage(source, 0, source.duration))
    alone = by_scene.pop("", []) + [scene[0] for scene in by_scene.values() if len(scene) == 1]
    crowds, result = [scene for scene in by_scene.values() if len(scene) > 1], Cast()
    # Where most files are in scenes, whole scenes have to stand in as the unrelated ones.
    missing = LEAST_UNRELATED * sum(map(len, [alone, *crowds])) - HELD_BACK * len(alone)
    while len(crowds) > 1 and len(result.unrelated) < missing:
        result.unrelated += crowds.pop()
    spare = _pair_off(crowds, most // 4, result)
    _hold_back(alone, most, result)
    result.references += spare[: most - len(result.references)]
    if sources and sources[0].kind == "video":
        _split(result)
        _give_leaders(result)
    result.references = [
        replace(one, reference=f"{one.source.kind[0].upper()}{number:04}")
        for number, one in enumerate(result.references)
    ]
    return result


def _pair_off(scenes: Sequence[list[Footage]], most: int, cast: Cast) -> list[Footage]:
    """Register one file of a scene and make the next a lookalike. Returns those left over."""
    # A pair from each scene in turn, so that one large scene doesn't supply every lookalike.
    turns = zip_longest(*(zip(scene[::2], scene[1::2], strict=False) for scene in scenes))
    pairs = [pair for turn in turns for pair in turn if pair][:most]
    cast.references += [first for first, _ in pairs]
    cast.lookalikes += [replace(second, likeness="scene") for _, second in pairs]
    used = {one for pair in pairs for one in pair}
    return [one for scene in scenes for one in scene if one not in used]


def _hold_back(files: list[Footage], most: int, cast: Cast) -> None:
    short = [one for one in files if 0 < one.length < LONG_ENOUGH]
    if len(short) < len(files) * 0.75:
        cast.unrelated += short
        files = [one for one in files if not 0 < one.length < LONG_ENOUGH]
    # The longest stay references: finding a moment in them is the harder job.
    longest = set(sorted(files, key=lambda one: -one.length)[: len(files) // 10])
    files = sorted(files, key=lambda one: one in longest)
    surplus = len(files) + len(cast.references) - most
    held = max(round(len(files) * HELD_BACK), surplus, 1 if len(files) > 1 else 0)
    cast.unrelated += files[:held]
    cast.references += files[held:]


def _halves(whole: Footage) -> tuple[Footage, Footage]:
    cut = min(LONGEST_REWRITTEN, (whole.length - GAP) * 0.55)
    end = min(whole.end, cut + GAP + LONGEST_REWRITTEN)
    return replace(whole, end=cut), replace(whole, start=cut + GAP, end=end, likeness="camera")


def _resemblance(whole: Footage) -> float:
    """How well the later moments of a video correlate with its first part."""
    source = whole.source
    first, later = (source.thumbs[source.between(half.start, half.end)] for half in _halves(whole))
    if not len(first) or not len(later):
        return -1.0
    return float((unit_rows(later) @ unit_rows(first).T).max(1).mean())


def _split(cast: Cast) -> None:
    """Register only the first part of the videos whose later moments look most like it."""
    long = [one for one in cast.references if one.length >= SPLIT_AT_LEAST]
    # Splitting a very long video would leave most of it out of the library.
    long.sort(key=lambda one: (one.length > 6 * LONGEST_REWRITTEN, -_resemblance(one)))
    wanted = min(MOST_SPLITS, (len(long) + 1) // 2)
    for whole in long[: 2 * wanted]:
        first, later = _halves(whole)
        source = whole.source
        rows, registered = (source.between(half.start, half.end) for half in (later, first))
        # A loop, a replay or a frozen picture is the same footage after all.
        source.mark_shared(shared_moments(source, rows, source, registered)[0])
        # A file that repeats itself throughout is of more use whole.
        if source.shared[rows].sum() < rows.sum() / 2:
            cast.references[cast.references.index(whole)] = first
            cast.lookalikes.append(later)
            if (wanted := wanted - 1) == 0:
                return


def _give_leaders(cast: Cast) -> None:
    if len(cast.references) < 2 * LEADER_REFERENCES or not cast.unrelated:
        return
    # Only files that are short or are being rewritten anyway: a leader costs an encode.
    fit = [one for one in cast.references if LONG_ENOUGH <= one.length <= LONGEST_REWRITTEN]
    if len(fit) >= LEADER_REFERENCES:
        for one in sorted(fit, key=lambda one: one.length)[:LEADER_REFERENCES]:
            cast.references[cast.references.index(one)] = replace(one, leader=LEADER_SECONDS)
