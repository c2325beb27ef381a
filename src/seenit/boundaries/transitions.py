"""From the network's opinion of each frame to transitions, each with its kind and extent."""

from typing import NamedTuple

import numpy as np

from seenit.arrays import Floats, Mask
from seenit.boundaries.candidates import runs
from seenit.boundaries.results import Transition

KINDS: tuple[Transition, ...] = ("cut", "dissolve", "fade", "wipe")
"""The network's classes, after class 0 for a frame within a shot."""
SURE_CUT = 0.25
"""Under a half, since the network is shy of cuts within one scene."""
SURE_GRADUAL, SURE_AMID_MOVEMENT = 0.8, 0.97
"""The network's false ones come where the picture changes about as fast before or after."""
CALM, BESIDE = 1 / 3, 8
WITHIN_GRADUAL = 0.4
SHORTEST_GRADUAL = 3
LONGEST_DOUBT = 5
"""Frames in the middle of a gradual transition that may not look like one."""
NEAR = 2
"""Frames. Signs of a transition that are this close are of the same one."""
LONGEST_BLANK, LONGEST_BLANK_AT_A_CUT = 1.0, 0.4
"""Seconds. A longer rest beside a fade is a shot of its own."""


class Change(NamedTuple):
    """By frame number. `start` is the first mixed frame and `stop` the first clean one."""

    start: int
    stop: int
    middle: int
    kind: Transition


def _cuts(chances: Floats) -> list[Change]:
    # A frame that blends both shots splits the vote with the next.
    before, after = np.append([1.0], chances[:-1]), np.append(chances[1:], [0.0])
    peaks = (chances > before) & (chances >= after)
    sure = chances + np.maximum(before, after) > SURE_CUT
    return [Change(at, at, at, "cut") for at in np.flatnonzero(peaks & sure).tolist()]


def _stands_out(start: int, stop: int, steps: Floats) -> bool:
    sides = steps[max(0, start - BESIDE) : start], steps[stop + 1 : stop + 1 + BESIDE]
    return all(side.mean() < CALM * steps[start : stop + 1].mean() for side in sides if len(side))


def _graduals(chances: Floats, steps: Floats) -> list[Change]:
    changes, gradual = [], chances[:, 2:].sum(1)
    for start, stop in runs(gradual > WITHIN_GRADUAL, LONGEST_DOUBT).tolist():
        surest = np.sort(gradual[start:stop])[(stop - start) // 2 :]
        sure = SURE_GRADUAL if _stands_out(start, stop, steps) else SURE_AMID_MOVEMENT
        if stop - start >= SHORTEST_GRADUAL and surest.mean() > sure:
            kind = KINDS[1 + chances[start:stop, 2:].sum(0).argmax()]
            changes.append(Change(start, stop, (start + stop) // 2, kind))
    return changes


def _is_rest(start: int, stop: int, times: Floats, blank: Mask, longest: float) -> bool:
    """Whether nothing but a short blank lies from one frame up to another."""
    inner = slice(start + NEAR, max(0, stop - NEAR))
    return stop - start <= 2 * NEAR or bool(blank[inner].all() and np.ptp(times[inner]) <= longest)


def _centred(fade: Change, blank: Mask) -> Change:
    """The shot changes where there is no picture, however uneven the two halves are."""
    empty = np.flatnonzero(blank[fade.start : fade.stop + 1])
    return fade._replace(middle=fade.start + int(empty[len(empty) // 2])) if len(empty) else fade


def _joined(first: Change, second: Change, times: Floats, blank: Mask) -> Change | None:
    """The one transition that two signs in a row are of, if they are."""
    kinds = {first.kind, second.kind}
    cuts = [each.middle for each in (first, second) if each.kind == "cut"]
    both = Change(first.start, second.stop, (first.start + second.stop) // 2, "fade")
    longest = LONGEST_BLANK_AT_A_CUT if cuts else LONGEST_BLANK
    if "fade" in kinds and _is_rest(first.stop, second.start, times, blank, longest):
        return both._replace(middle=cuts[0]) if cuts else _centred(both, blank)
    if len(cuts) < 2 and second.start - first.stop <= NEAR:
        return both._replace(kind=max(first, second, key=lambda each: each.stop - each.start).kind)
    return None


def _divides(change: Change, times: Floats, blank: Mask) -> bool:
    """A video that fades in or out has no shot before or after that."""
    if change.kind != "fade":
        return change.middle > 0
    opens = blank[0] and _is_rest(0, change.start, times, blank, LONGEST_BLANK)
    closes = blank[-1] and _is_rest(change.stop, len(times), times, blank, LONGEST_BLANK)
    return not (opens or closes or change.start == 0 or change.stop == len(times))


def transitions(chances: Floats, times: Floats, blank: Mask, steps: Floats) -> list[Change]:
    """The middles that come back rise, and none is frame 0.

    `chances` is [frames, 1 + KINDS]; `steps` is each frame's difference from the one before.
    """
    graduals = [_centred(c, blank) if c.kind == "fade" else c for c in _graduals(chances, steps)]
    mixed = np.zeros(len(times) + 1, bool)
    for change in graduals:
        mixed[change.start + 1 : change.stop] = True
    cuts = [cut for cut in _cuts(chances[:, 1]) if not mixed[cut.start]]
    changes: list[Change] = []
    for change in sorted(graduals + cuts):
        if changes and (joined := _joined(changes[-1], change, times, blank)):
            changes[-1] = joined
        else:
            changes.append(change)
    return [change for change in changes if _divides(change, times, blank)]
