"""Edits of videos: a picture edit held steady over the frames, and changes to the timeline."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from seenit.arrays import Pixels
from seenit.edits.catalogue import EDITS, HELD_OUT, MILD, draw_hard

SPEEDS = {f"speed_{speed:g}": speed for speed in (0.5, 0.8, 1.25, 1.5, 2.0)}
"""Seconds of the original that pass in a second of the copy."""

COMMON = ("reencode", "mirror", "recolour", "light_crop", "letterbox", "speed_1.25")
EASY = (*COMMON, *COMMON, "brightness", "greyscale", "speed_0.8")
"""What takes an uploader half a minute. The commonest edits come up twice as often."""

HARD = (
    *("reaction", "text", "combined", "inside_footage", "vertical_crop", "blurred_bars"),
    *("stack", "filmed_screen", "reorder", "inset", "combined", "moving_inset", "screenshot"),
    *("hard_crop", "speed_2", "rotate", "collage", "compilation", "caption", "combined"),
    *("speed_0.5", "perspective", "quarter_turn", "emoji", "speed_1.5", "low_frame_rate"),
)
"""What leads a hard edit. `combined` stands for two or three hard picture edits."""

LEADS = {"easy": EASY, "hard": HARD, "held_out": tuple(HELD_OUT)}


def draw_clip(tier: str, turn: int, dice: Random) -> list[str]:
    """The edits of one clip. Leading edits take turns, so a small benchmark still has them all."""
    lead = LEADS[tier][turn % len(LEADS[tier])]
    if tier != "hard":
        return [lead]
    names = draw_hard(dice.randint(2, 3), dice) if lead == "combined" else [lead]
    if lead not in EDITS and lead != "combined" and dice.random() < 0.5:
        names += draw_hard(1, dice)
    return dice.sample(list(MILD), dice.randint(1, 2)) + names


def speed_of(names: Sequence[str]) -> float:
    return next((SPEEDS[name] for name in names if name in SPEEDS), 1.0)


def is_mirrored(names: Sequence[str]) -> bool | None:
    """None where that depends on the edit's own dice."""
    if "upside_down" in names:
        return None
    return sum(name in ("mirror", "VT1") for name in names) % 2 == 1


def shown_at(frames: Iterable[tuple[float, Pixels]], times: Iterable[float]) -> Iterator[Pixels]:
    """The frame that a player shows at each of these rising times."""
    frames = iter(frames)
    coming = next(frames, None)
    if coming is None:
        return
    current = coming[1]
    for time in times:
        # Containers round their times to the millisecond.
        while coming and coming[0] <= time + 1e-3:
            current, coming = coming[1], next(frames, None)
        yield current
