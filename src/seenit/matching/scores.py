"""From what verification measured to a score, and the words that explain it.

Two questions are weighed apart. Is it the same scene? That carries a match up to review. Is it
the same footage of that scene? Only that carries it on to a flag. The weights were set on the
`dev` set of `benchmarks/accuracy.py`, between its weakest copies and its strongest lookalikes.
"""

import math
from typing import NamedTuple

from seenit.matching.motion import Step
from seenit.matching.stills import Resemblance, Tiles
from seenit.matching.tracing import Trace

UNPROVEN = 0.85
"""The most that a match can score without evidence that rules out a lookalike."""
SAME_SCENE, OTHER_FOOTAGE, NO_EVIDENCE = 0.8, 0.55, 0.3
SETTLED = 0.975
"""A flag below this may rest on a poor placement, so it is worth a second try."""
PROVED = 0.6
LEAST_MOTION = 1.4
"""More than one step: two takes of one set can share a cut."""
PLAIN = "only bars, a title card or some such plain picture is shared"


class Judgement(NamedTuple):
    score: float
    note: str
    lookalike: bool = False
    static: bool = False


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _same_scene(tiles: Tiles, pinned: float, strength: float, support: float = 0) -> float:
    """Pinned tiles weigh most: unlike similarity, they don't come more easily in a big library."""
    # A picture with hardly a corner in it can be laid on many others.
    corners = 1 if tiles.likeness > 0.95 else min(1, (tiles.pinnable + 6) / 12)
    likeness = tiles.likeness * corners
    return _sigmoid(3.3 * math.log1p(pinned) + 9 * likeness + 10 * strength + support - 11.7)


def _score(scene: float, doubtful: float, proof: float, flaws: float) -> float:
    """`flaws` orders matches that are otherwise equally sure."""
    return scene * (doubtful + (1 - doubtful) * proof) * (1 - 0.05 * flaws)


def judge_clip(trace: Trace, strength: float) -> Judgement:
    # Moving each frame into place fits a lookalike too, and a clean picture has no excuse.
    leeway = trace.travels * (0.1 + max(0, trace.likeness - 0.8))
    leeway += 0.15 * (not 0.47 < trace.segment.speed < 2.1)
    # A later moment of a slow pan fits for a while.
    leeway += 0.25 * trace.peters_out * 6 / max(6, trace.motion)
    needed = 0.38 + 0.3 / max(trace.motion, 0.1) + leeway
    shown = max(trace.exactness, trace.agreement - 0.2)
    proof = _sigmoid(18 * (shown - needed)) * _sigmoid(8 * (trace.motion - LEAST_MOTION))
    scene = _same_scene(
        trace.tiles, trace.tiles.pinned * 1.3, strength, proof * min(trace.motion, 6)
    )
    flaws = min(1, 1 - (trace.likeness + trace.exactness) / 2 + 3 * leeway)
    if trace.plain and trace.motion < 2.5:
        return Judgement(NO_EVIDENCE * scene, PLAIN)
    if proof > PROVED:
        return Judgement(_score(scene, SAME_SCENE, proof, flaws), "the motion agrees")
    differs = trace.exactness < 0.25 and trace.agreement < 0.5
    if differs and trace.motion > (0.5 if trace.alone else LEAST_MOTION):
        score = _score(scene, OTHER_FOOTAGE + 0.4 * trace.exactness, 0, flaws)
        return Judgement(score, "the scene may be the same, but the motion differs", lookalike=True)
    if trace.alone:
        return Judgement(_score(scene, OTHER_FOOTAGE, 0, flaws), "a single frame looks alike")
    if static := trace.motion < 2 * LEAST_MOTION:
        note = "too static or too short to tell from another take of the scene"
    else:
        note = "the scene is the same, but the motion agrees only in part"
    return Judgement(min(_score(scene, SAME_SCENE, proof, flaws), UNPROVEN), note, static=static)


def judge_still(
    seen: Resemblance, strength: float, moment: Step | None, in_video: bool, from_video: bool
) -> Judgement:
    """`moment` compares what sets the still and the frame apart from a fixed camera's scene.

    `in_video` says that either side is a video, and `from_video` that the reference is.
    """
    coarse, fine = seen.coarse, seen.fine
    # A still falls between two previews, so what moved in that time is out of place.
    moved = (coarse.displaced + fine.displaced / 3) * (0.5 if in_video else 0)
    scene = _same_scene(coarse, coarse.pinned + fine.pinned / 3 + moved, strength)
    if seen.plain and in_video:
        return Judgement(NO_EVIDENCE * scene, PLAIN)
    parallax = fine.displaced / (fine.pinnable + 5)
    shares = coarse.pinned / (coarse.pinnable + 2), fine.pinned / (fine.pinnable + 5)
    # The next moments of any shot agree in the thumbnail, so there the fine detail decides.
    in_place = 3 * shares[0] + 10 * shares[1] - 1 if from_video else 8 * shares[0] + 6 * shares[1]
    detail = _sigmoid(in_place - 18 * parallax - 5.6)
    timing = 1.0
    if moment:
        margin = min(moment.agreement - 0.62, moment.exactness - 0.4)
        timing = moment.weight * _sigmoid(15 * margin)
    doubted = seen.panned or seen.redrawn
    proof = detail * timing * (0.4 if seen.plain else 1) * (0.2 if doubted else 1)
    score = _score(scene, SAME_SCENE, proof, 1 - coarse.likeness)
    if proof > PROVED:
        return Judgement(score, "the fine detail agrees")
    if seen.plain:
        note = "too plain to tell from a lookalike"
    elif seen.panned:
        note = "each shows some of the scene that the other doesn't, as two photographs would"
    elif seen.redrawn and detail > PROVED:
        note = "a part differs, as it would in another screenshot or use of one design"
    elif timing < detail:
        note = "the scene is the same, but it could be another moment from the same camera"
    elif parallax > 0.1:
        note = "parts of the scene have shifted, as they would in another picture of it"
    else:
        note = "too little fine detail is left to rule out a lookalike"
    return Judgement(min(score, UNPROVEN), note)


def judge_out_of_step(clip: Judgement, frame: Judgement) -> Judgement:
    """A frame that would be flagged as a still is worth a look, whatever the frames around it."""
    if frame.score <= UNPROVEN:
        return clip
    note = "frames are copied, but not in step: it may be frozen or reversed"
    return Judgement(SAME_SCENE * frame.score, note)


def judge_unverified(strength: float, moments: int) -> Judgement:
    score = UNPROVEN * _sigmoid(25 * (strength - 0.2 - 0.12 / moments))
    return Judgement(score, "it looks alike, but the reference keeps no previews to verify that by")


def judge_unplaced(strength: float) -> Judgement:
    score = 2 * NO_EVIDENCE * _sigmoid(12 * (strength - 0.42))
    return Judgement(score, "it looks alike, but doesn't line up")
