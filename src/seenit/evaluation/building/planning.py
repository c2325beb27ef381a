"""Draw every query of a benchmark, with its exact truth, before anything is rendered."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from seenit.edits import catalogue, sound, video
from seenit.edits.attacks import ATTACKS
from seenit.evaluation.benchmark import SOUGHT, Benchmark, Pair, Query, Registered
from seenit.evaluation.building.casting import LEADER_SECONDS, LONG_ENOUGH, Cast, Footage
from seenit.evaluation.building.recipes import Piece, Recipe

COUNTS = {
    "image": {"mild": 30, "hard": 180, "held_out": 50, "unrelated": 90, "lookalike": 60},
    "still": {"attack": 70, "screen": 20, "unrelated": 15, "lookalike": 15},
    "image_in_video": {"hard": 8},
    "sound": {"sound": 78, "unrelated": 40, "lookalike": 10},
    "clip": {"easy": 36, "hard": 70, "held_out": 15, "short": 6, "unrelated": 25, "lookalike": 25},
}
"""Queries at size 1, by kind: the copies of each tier, then the negatives of each role."""

NEGATIVE = ("unrelated", "lookalike")
SCREENS = ("screenshot", "filmed_screen")
SUFFIXES = {"image": ".jpg", "still": ".jpg", "sound": ".wav"}
SOUND_SECONDS = 10
LATEST_SOUND = 600.0
"""Sound is decoded from its start, so a late excerpt of a long recording would be slow to cut."""
DRAWS_TO_TRY = 40
BACKDROPS = 4
MOST_WEIGHT = 8


@dataclass(frozen=True)
class Cut:
    """A piece of a query, and the footage that it is from."""

    footage: Footage | None
    start: float
    seconds: float
    speed: float = 1.0

    @property
    def piece(self) -> Piece:
        path = self.footage.source.path if self.footage else None
        return Piece(path, self.start, self.seconds, self.speed)


def draw_edits(kind: str, tier: str, turn: int, dice: Random) -> list[str]:
    if kind == "clip":
        return video.draw_clip("easy" if tier == "short" else tier, turn, dice)
    if kind == "sound":
        return [list(sound.SOUND_EDITS)[turn % len(sound.SOUND_EDITS)]]
    if kind == "image_in_video":
        return ["inside_footage", *video.draw_clip("easy", turn % 5, dice)] + ["inset"] * (turn % 2)
    if tier == "attack":
        name = list(ATTACKS)[turn % len(ATTACKS)]
        return [name, *ATTACKS[name]]
    if tier == "screen":
        return [SCREENS[turn % len(SCREENS)]]
    if tier == "held_out":
        return video.draw_clip(tier, turn, dice) + dice.sample(list(catalogue.MILD), 1)
    return catalogue.draw(
        "moderate" if tier == "mild" else list(catalogue.TIERS)[1 + turn % 3], dice
    )


class Planner:
    def __init__(self, folder: Path, casts: Mapping[str, Cast], seed: int) -> None:
        self.recipes: list[Recipe] = []
        self._folder, self._casts, self._seed = folder, casts, seed
        self._queries: list[Query] = []
        self._truth: list[Pair] = []
        self._uses: Counter[Footage] = Counter()
        self._dice = Random(seed)

    def plan(self, kinds: Collection[str], size: float) -> Benchmark:
        references = [self._register(one) for c in self._casts.values() for one in c.references]
        for kind in (kind for kind in COUNTS if kind in kinds):
            # Dice of its own, so that a kind's queries don't depend on which others are built.
            self._dice, self._uses = Random(f"{self._seed} {kind}"), Counter()
            counts = {name: max(1, round(count * size)) for name, count in COUNTS[kind].items()}
            tiers = [tier for tier in counts if tier not in NEGATIVE]
            copies = [("copy", tier, turn) for tier in tiers for turn in range(counts[tier])]
            slots = list(copies)
            # Negatives get the edits of copies, so that an edit alone gives nothing away.
            for role in NEGATIVE:
                picks = self._dice.choices(copies, k=counts.get(role, 0))
                slots += [(role, tier, turn) for _, tier, turn in picks]
            self._dice.shuffle(slots)
            for number, slot in enumerate(slots):
                self._add(f"{kind}{number:04}", kind, *slot)
        return Benchmark(self._folder, tuple(references), tuple(self._queries), tuple(self._truth))

    def _register(self, footage: Footage) -> Registered:
        assert footage.reference
        path = footage.source.path
        if footage.is_rewritten:
            leader = [Piece(None, 0, footage.leader)] if footage.leader else []
            pieces = *leader, Piece(path, footage.start, footage.length)
            path = self._folder / "references" / f"{footage.reference}.mp4"
            self.recipes.append(Recipe(path, pieces, rate=30))
        return Registered(footage.reference, path, footage.source.kind)

    def _add(self, id: str, kind: str, role: str, tier: str, turn: int) -> None:
        """Plan one query, unless the folder has no material for it."""
        dice, cast = self._dice, self._casts[SOUGHT[kind]]
        edits = draw_edits(kind, tier, turn, dice)
        pool = {"copy": cast.references, "unrelated": cast.unrelated}.get(role, cast.lookalikes)
        has_leader = kind == "clip" and role == "lookalike" and dice.random() < 0.2
        has_leader = has_leader and any(one.leader for one in cast.references)
        cuts = self._timeline(kind, tier, cast.unrelated if has_leader else pool, edits)
        if not cuts:
            return
        main = next(cut.footage for cut in cuts if cut.footage)
        if "inside_footage" in edits:
            fillers = [self._filler(dice.uniform(1.5, 3), cuts[0].seconds) for _ in range(2)]
            if not all(fillers):
                return
            cuts = [*fillers[0], *cuts, *fillers[1]]
        if has_leader:
            cuts.insert(0, Cut(None, 0, LEADER_SECONDS))
        path = self._folder / "queries" / f"{id}{SUFFIXES.get(kind, '.mp4')}"
        is_video = path.suffix == ".mp4"
        rate = 8 if "low_frame_rate" in edits else dice.choice([24, 25, 25, 30])
        cuts = [replace(cut, seconds=round(cut.seconds * rate) / rate) for cut in cuts]
        self.recipes.append(
            Recipe(
                path,
                tuple(cut.piece for cut in cuts),
                tuple(edits),
                dice.getrandbits(31),
                self._backdrops(is_video, main),
                side=dice.choice([640, 640, 480]) if is_video else 640,
                rate=rate,
                crf=dice.randint(22, 34),
                quality=dice.randint(60, 92),
            )
        )
        likeness, source = "leader" if has_leader else main.likeness, str(main.source.path)
        self._queries.append(Query(id, path, kind, role, tier, tuple(edits), likeness, source))
        self._truth += _truth_of(id, cuts, video.is_mirrored(edits))

    def _timeline(
        self, kind: str, tier: str, pool: Sequence[Footage], edits: Sequence[str]
    ) -> list[Cut]:
        dice, speed = self._dice, video.speed_of(edits)
        if kind in ("image", "still"):
            return self._cut(pool, 0, 0)
        if kind == "sound":
            speed = sound.speed_of(edits)
            return self._cut(pool, SOUND_SECONDS, SOUND_SECONDS, speed) or self._cut(
                pool, 2, SOUND_SECONDS, speed
            )
        if kind == "image_in_video":
            return [replace(cut, seconds=dice.uniform(2, 4)) for cut in self._cut(pool, 0, 0)]
        if tier == "short":
            return self._cut(pool, 2, dice.uniform(2, 3), speed)
        if "compilation" in edits:
            return [cut for _ in range(2) for cut in self._cut(pool, 3, dice.uniform(3, 5))]
        if "reorder" in edits:
            for whole in self._cut(pool, 7, 10):
                half = replace(whole, seconds=whole.seconds / 2)
                return [replace(half, start=whole.start + half.seconds), half]
            return []
        longest = 5 if "inside_footage" in edits else 10
        # Other takes of a scene are scarce and often brief, so lookalikes may be short.
        least = 2 if pool and pool[0].likeness else 4
        seconds = dice.triangular(4, longest, 5)
        return self._cut(pool, least, seconds, speed) or self._cut(pool, 2, seconds, speed)

    def _cut(
        self, pool: Sequence[Footage], least: float, wanted: float, speed: float = 1.0
    ) -> list[Cut]:
        """One lively stretch from the least used footage that is long enough, or none."""
        fit = [one for one in pool if one.length >= least * speed]
        # A sort of lookalike that many files supply doesn't crowd out the other.
        if sorts := Counter(one.likeness for one in fit if one.likeness):
            weights = [min(count, MOST_WEIGHT) for count in sorts.values()]
            (likeness,) = self._dice.choices(list(sorts), weights)
            fit = [one for one in fit if one.likeness == likeness]
        for _ in range(DRAWS_TO_TRY if fit else 0):
            # Long footage is drawn more often, but not in proportion: one film would take all.
            footage = min(
                fit,
                key=lambda one: (
                    (self._uses[one] + self._dice.random()) / max(one.length, LONG_ENOUGH) ** 0.3
                ),
            )
            self._uses[footage] += 1
            taken = min(wanted * speed, footage.length)
            latest = footage.end - taken
            if footage.source.kind == "sound":
                latest = min(latest, LATEST_SOUND)
            start = self._dice.uniform(footage.start, latest)
            if footage.source.can_judge(start, start + taken):
                return [Cut(footage, start, taken / speed, speed)]
        return []

    def _filler(self, wanted: float, longest: float) -> list[Cut]:
        return self._cut(self._casts["video"].unrelated, 1, min(wanted, longest * 0.9))

    def _backdrops(self, moving: bool, main: Footage) -> tuple[Piece, ...]:
        first, second = (self._casts[kind].unrelated for kind in ("video", "image"))
        pool = [one for one in (first or second if moving else second or first) if one != main]
        pieces = []
        for one in self._dice.sample(pool, min(BACKDROPS, len(pool))):
            start, seconds = one.length * 0.3, min(3, one.length * 0.6) * moving
            if one.source.can_judge(start, start + seconds):
                pieces.append(Piece(one.source.path, start, seconds))
        return tuple(pieces)


def _truth_of(id: str, cuts: Sequence[Cut], mirrored: bool | None) -> list[Pair]:
    pairs, now = [], 0.0
    for cut in cuts:
        if cut.footage and cut.footage.reference:
            start = cut.start - cut.footage.start + cut.footage.leader
            end = start + cut.seconds * cut.speed * (cut.footage.source.kind != "image")
            times = now, now + cut.seconds, start, end
            pairs.append(Pair(id, cut.footage.reference, *times, cut.speed, mirrored))
        now += cut.seconds
    return pairs
