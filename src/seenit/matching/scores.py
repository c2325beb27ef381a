"""From what verification measured to a score, and the words that explain it."""

import math

from seenit.matching.stills import Resemblance
from seenit.matching.tracing import Trace
from seenit.matching.motion import Step

UNPROVEN = 0.85
"""The most that a match can score without evidence that rules out a lookalike."""
NO_EVIDENCE = 0.3

Judgement = tuple[float, str]


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def same_scene(likeness: float, strength: float) -> float:
    return _sigmoid(14 * (likeness - 0.42) + 8 * (strength - 0.25))


def judge_clip(trace: Trace, strength: float) -> Judgement:
    scene = same_scene(trace.likeness, strength)
    if trace.plain and trace.motion < 2.5:
        return NO_EVIDENCE * scene, "only bars, a title card or some such plain picture is shared"
    if trace.motion < 1.2 and (trace.motion < 0.5 or trace.agreement > 0.35):
        return UNPROVEN * scene, "too static or too short to tell from another take of the scene"
    needed = 0.42 + 0.45 / trace.motion + 0.1 * trace.travels
    proof = _sigmoid(16 * (trace.agreement - needed) + 2.2)
    score = proof * (1 - (1 - scene) / (1 + trace.motion * proof))
    if proof > 0.9:
        return score, "the motion agrees"
    if trace.agreement > 0.35:
        return max(score, 0.75 * scene), "the scene is the same, but the motion agrees only in part"
    return score, "the scene may be the same, but the motion differs"


def judge_still(
    seen: Resemblance, strength: float, moment: Step | None, in_video: bool
) -> Judgement:
    scene = same_scene(seen.coarse, strength)
    if seen.plain and in_video:
        return NO_EVIDENCE * scene, "only bars, a title card or some such plain picture is shared"
    proof = _sigmoid(6 * seen.fine + 5 * seen.exact - 10 * seen.parallax - 2.2)
    score = scene * proof
    if seen.plain:
        return min(score, UNPROVEN), "too plain to tell from a lookalike"
    if moment and (moment.weight < 0.5 or moment.agreement < 0.6):
        return min(score, UNPROVEN) * (
            0.85 + 0.15 * max(0, moment.agreement)
        ), "the scene is the same, but it could be another moment of it"
    if proof > 0.9:
        return score, "the fine detail agrees"
    if seen.parallax > 0.25:
        return score, "parts of the scene have shifted, as in another photograph of it"
    return max(score, 0.75 * scene), "too little fine detail is left to rule out a lookalike"


def judge_unverified(strength: float, moments: int) -> Judgement:
    score = UNPROVEN * _sigmoid(25 * (strength - 0.22 - 0.12 / moments))
    return score, "it looks alike, but the reference keeps no previews to verify that by"


def judge_unplaced(strength: float) -> Judgement:
    return NO_EVIDENCE * _sigmoid(10 * (strength - 0.35)), "it looks alike, but doesn't line up"
