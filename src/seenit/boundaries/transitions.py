"""From the network's opinion of each frame to transitions, each with its kind and extent."""

from typing import NamedTuple

import numpy as np

from seenit.arrays import Floats, Mask
from seenit.boundaries.candidates import runs
from seenit.boundaries.results import Transition

KINDS: tuple[Transition, ...] = ("cut", "dissolve", "fade", "wipe")
"""The network's classes, after class 0 for a frame within a shot."""
SURE_CUT = 0.5
SURE_GRADUAL = 0.8
WITHIN_GRADUAL = 0.4
SHORTEST_GRADUAL = 2
NEAR = 2
"""Frames. Signs of a transition that are this close are of the same one."""
LONGEST_BLANK = 1.0
"""Seconds. A longer rest between a fade out and what follows is a shot of its own."""


class Change(NamedTuple):
    """By frame number. `start` is the first mixed frame and `stop` the first clean one."""

    start: int
    stop: int
    middle: int
    kind: Transition


def _cuts(chances: Floats) -> list[Change]:
    # A frame that blends both shots splits the vote with the next.
    before, after = np.append(1, chances[:-1]), np.append(chances[1:], 0)
    peaks = (chances > before) & (chances >= after)
    sure = chances + np.maximum(before, after) > SURE_CUT
    return [Change(at, at, at, "cut") for at in np.flatnonzero(peaks & sure).tolist()]


def _graduals(chances: Floats) -> list[Change]:
    changes, gradual = [], chances[:, 2:].sum(1)
    for start, stop in runs(gradual > WITHIN_GRADUAL, NEAR).tolist():
        surest = np.sort(gradual[start:stop])[(stop - start) // 2 :]
        if stop - start >= SHORTEST_GRADUAL and surest.mean() > SURE_GRADUAL:
            kind = KINDS[1 + chances[start:stop, 2:].sum(0).argmax()]
            changes.append(Change(start, stop, (start + stop) // 2, kind))
    return changes


def _is_rest(start: int, stop: int, times: Floats, blank: Mask) -> bool:
    """Whether nothing but a short blank lies from one frame up to another."""
    inner = slice(start + NEAR, max(0, stop - NEAR))
    return stop - start <= 2 * NEAR or bool(
        blank[inner].all() and np.ptp(times[inner]) <= LONGEST_BLANK
    )


def _centred(fade: Change, blank: Mask) -> Change:
    """The shot changes where there is no picture, however uneven the two halves are."""
    empty = np.flatnonzero(blank[fade.start : fade.stop + 1])
    return fade._replace(middle=fade.start + int(empty[len(empty) // 2])) if len(empty) else fade


def transitions(chances: Floats, times: Floats, blank: Mask) -> list[Change]:
    """`chances` is [frames, 1 + KINDS]. The middles that come back rise, and none is frame 0."""
    graduals = _graduals(chances)
    mixed = np.zeros(len(times) + 1, bool)
    for change in graduals:
        mixed[change.start + 1 : change.stop] = True
    cuts = [cut for cut in _cuts(chances[:, 1]) if not mixed[cut.start]]
    changes: list[Change] = []
    for change in sorted(graduals + cuts):
        last = changes[-1] if changes else change
        kinds = {last.kind, change.kind}
        fades = "fade" in kinds and _is_rest(last.stop, change.start, times, blank)
        if changes and (fades or (kinds != {"cut"} and change.start - last.stop <= NEAR)):
            longer = max(last, change, key=lambda each: each.stop - each.start)
            kind = "fade" if fades else longer.kind
            changes[-1] = Change(last.start, change.stop, (last.start + change.stop) // 2, kind)
        else:
            changes.append(change)

    def divides(change: Change) -> bool:
        """A video that fades in or out has no shot before or after that."""
        if change.kind != "fade":
            return True
        opens = _is_rest(0, change.start, times, blank) and blank[: change.start + 1].any()
        closes = _is_rest(change.stop, len(times), times, blank) and blank[change.stop - 1 :].any()
        return not (opens or closes or change.start == 0 or change.stop == len(times))

    centred = (_centred(c, blank) if c.kind == "fade" else c for c in changes if divides(c))
    return [change for change in centred if change.middle]
