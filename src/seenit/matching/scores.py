"""From what verification measured to a score, and the words that explain it.

Two questions are weighed apart. Is it the same scene? That carries a match up to review. Is it
the same footage of that scene? Only that carries it on to a flag.
"""

import math
from typing import NamedTuple

from seenit.matching.motion import Step
from seenit.matching.stills import Resemblance, Tiles
from seenit.matching.tracing import Trace

UNPROVEN = 0.85
"""The most that a match can score without evidence that rules out a lookalike."""
NO_EVIDENCE = 0.3
PLAIN = "only bars, a title card or some such plain picture is shared"


class Judgement(NamedTuple):
    score: float
    note: str
    lookalike: bool = False


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _pins(tiles: Tiles) -> float:
    return 3 * math.log1p(tiles.pinned) + 4 * tiles.likeness


def judge_clip(trace: Trace, strength: float) -> Judgement:
    scene = _sigmoid(_pins(trace.tiles) + 6 * strength - 9)
    if trace.motion < 1.2:
        return Judgement(UNPROVEN * scene * (1 if trace.frames > 2 else 0.5), "static")
    return Judgement(
        _sigmoid(14 * (trace.exactness - 0.1 - 0.4 / trace.motion)), "the motion agrees"
    )


def judge_still(
    seen: Resemblance, strength: float, moment: Step | None, in_video: bool
) -> Judgement:
    return Judgement(_sigmoid(_pins(seen.coarse) + 6 * strength - 9), "the detail agrees")


def judge_unverified(strength: float, moments: int) -> Judgement:
    score = UNPROVEN * _sigmoid(25 * (strength - 0.22 - 0.12 / moments))
    return Judgement(score, "it looks alike, but the reference keeps no previews to verify that by")


def judge_unplaced(strength: float) -> Judgement:
    return Judgement(
        NO_EVIDENCE * _sigmoid(10 * (strength - 0.35)), "it looks alike, but doesn't line up"
    )
