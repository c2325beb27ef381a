"""Batches of pictures paired with edited copies of them."""

from random import Random

import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.edits import catalogue
from seenit.edits.effects import EFFECTS
from seenit.edits.kit import Kit
from seenit.edits.shape import cropped
from seenit.pixels import resampled
from seenit.training.descriptor.recipe import Recipe
from seenit.training.pictures import Pictures

TIER_WEIGHTS = {"moderate": 1, "hard": 5, "harder": 4, "hardest": 2}
NEIGHBOURS = 3


def choose(memory: Floats, count: int, dice: Random) -> list[int]:
    """Random pictures, each with some that the network last saw as close to it."""
    chosen: dict[int, None] = {}
    while len(chosen) < count:
        seed = dice.randrange(len(memory))
        chosen[seed] = None
        if memory[seed].any() and dice.random() < 0.5:
            close = np.argsort(-(memory @ memory[seed]))[: NEIGHBOURS * 4].tolist()
            chosen |= dict.fromkeys(dice.sample(close, min(NEIGHBOURS, len(close))))
    return list(chosen)[:count]


def _original(picture: Pixels, dice: Random) -> Pixels:
    """A part or a variant of the picture, so that a few thousand pictures can't be memorised."""
    if dice.random() < 0.6:
        size = dice.uniform(0.5, 1), dice.uniform(0.5, 1)
        picture = cropped(picture, *size, dice.random(), dice.random())
    if dice.random() < 0.25:
        picture = picture[..., dice.sample(range(3), 3)]
    return np.ascontiguousarray(picture[:, :: dice.choice([1, -1])])


def _copy(original: Pixels, pictures: Pictures, effects: float, dice: Random) -> Pixels:
    kit = Kit(dice, pictures.pixels)
    tier = dice.choices(list(TIER_WEIGHTS), list(TIER_WEIGHTS.values()))[0]
    edits = [catalogue.EDITS[name] for name in catalogue.draw(tier, dice)]
    if dice.random() < effects:
        edits.insert(dice.randint(0, len(edits)), dice.choice(EFFECTS))
    for edit in edits:
        original = edit(original, kit)
    return original


def edited(pictures: Pictures, chosen: list[int], recipe: Recipe, step: int) -> Pixels:
    """The chosen pictures lightly edited, and then `recipe.copies` times over, heavily."""
    dice = Random(f"{recipe.seed} {step} edits")
    originals = [_original(pictures.pixels[index], dice) for index in chosen]
    weak = [
        catalogue.apply(
            dice.sample(list(catalogue.MILD), dice.randint(0, 1)), one, dice.getrandbits(32), []
        )
        for one in originals
    ]
    strong = [_copy(one, pictures, recipe.effects, dice) for one in originals * recipe.copies]
    size = recipe.size_at(step)
    return np.stack([resampled(picture, size, size) for picture in weak + strong])
