"""Every picture edit by name, and the tiers that stack them."""

from collections.abc import Sequence
from random import Random

from seenit.arrays import Pixels
from seenit.edits import layout, overlay, shape, tone
from seenit.edits.attacks import TRANSFORMATIONS
from seenit.edits.kit import Edit, Kit


def _named(*edits: Edit) -> dict[str, Edit]:
    return {edit.__name__: edit for edit in edits}


MILD = _named(
    shape.mirror,
    shape.light_crop,
    shape.stretch,
    tone.brightness,
    tone.contrast,
    tone.recolour,
    tone.greyscale,
    tone.compress,
    tone.vignette,
)
CUTS = _named(
    shape.hard_crop,
    shape.vertical_crop,
    shape.rotate,
    shape.perspective,
    shape.quarter_turn,
    shape.upside_down,
)
LAYOUTS = _named(
    layout.letterbox,
    layout.pad_square,
    layout.blurred_bars,
    layout.inset,
    layout.reaction,
    layout.moving_inset,
    layout.stack,
    layout.collage,
    layout.screenshot,
    layout.filmed_screen,
)
SURFACES = _named(
    overlay.text,
    overlay.caption,
    overlay.emoji,
    overlay.stripes,
    overlay.scribble,
    overlay.image_overlay,
    overlay.blend,
    tone.noise,
    tone.blur,
    tone.pixelate,
    tone.photo_filter,
    tone.edge_enhance,
    tone.legofy,
    tone.posterise,
    tone.invert,
)
HARD = CUTS | LAYOUTS | SURFACES
# Never trained on, so results on these show how seenit meets an edit that is new to it.
HELD_OUT = _named(tone.solarise, tone.halftone, tone.cartoon, shape.fisheye, shape.glitch)
EDITS = MILD | HARD | HELD_OUT | TRANSFORMATIONS

TIERS = {"moderate": 0, "hard": 1, "harder": 2, "hardest": 3}
"""How many hard edits each tier stacks."""


def draw_hard(count: int, dice: Random) -> list[str]:
    """Hard edits to stack, with one layout at most: two would leave a few pixels of the copy."""
    names: list[str] = []
    while len(names) < count:
        name = dice.choice(list(HARD))
        if name not in names and not (name in LAYOUTS and LAYOUTS.keys() & names):
            names.append(name)
    return names


def draw(tier: str, dice: Random) -> list[str]:
    """The edits of one picture in a tier: its hard ones and a few mild ones, shuffled."""
    names = draw_hard(TIERS[tier], dice) + dice.sample(list(MILD), dice.randint(1, 3))
    dice.shuffle(names)
    return names


def apply(
    names: Sequence[str], picture: Pixels, seed: int, others: Sequence[Pixels], time: float = 0.0
) -> Pixels:
    """Edit a picture. `others` are unrelated pictures for backgrounds and overlays."""
    kit = Kit(Random(seed), others, time)
    for name in names:
        picture = EDITS[name](picture, kit)
    return picture
