"""Batches of pictures paired with edited copies of them."""

from random import Random

import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.edits import catalogue
from seenit.edits.kit import resized
from seenit.edits.shape import cropped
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


def pairs(pictures: Pictures, chosen: list[int], size: int, dice: Random) -> Pixels:
    """[2n, size, size, 3]: the chosen pictures lightly edited, and then heavily."""
    weak: list[Pixels] = []
    strong: list[Pixels] = []
    for index in chosen:
        original = _original(pictures.pixels[index], dice)
        tier = dice.choices(list(TIER_WEIGHTS), list(TIER_WEIGHTS.values()))[0]
        light = dice.sample(list(catalogue.MILD), dice.randint(0, 1))
        for side, names in (weak, light), (strong, catalogue.draw(tier, dice)):
            edited = catalogue.apply(names, original, dice.getrandbits(32), pictures.pixels)
            side.append(resized(edited, size, size))
    return np.stack(weak + strong)
