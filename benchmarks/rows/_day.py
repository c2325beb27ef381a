"""Generated descriptors for a day of television, for timing what comes after reading it.

Each half hour has its own look and three breaks. Half of the programmes return to a few sets,
every eighth is a rerun, and one is a test card.
"""

import numpy as np

from seenit.arrays import Floats
from seenit.fingerprint import Descriptors

DAY, SLOT = 86_400.0, 1800.0
DIMENSIONS, TICK = 256, 0.25
SPOTS, SPOTS_A_BREAK = 150, 6


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _noise(dice: np.random.Generator, *shape: int) -> Floats:
    return dice.standard_normal((*shape, DIMENSIONS), np.float32) / DIMENSIONS**0.5


def _shots(dice: np.random.Generator, seconds: float, look: Floats, sets: int = 0) -> Floats:
    """A descriptor for every `TICK`. Each shot drifts away from its first picture."""
    backdrops, shots, ticks = _noise(dice, sets), [], round(seconds / TICK)
    while sum(map(len, shots)) < ticks:
        on_set = sets and dice.random() < 0.7
        first = backdrops[dice.integers(sets)] if on_set else _noise(dice)
        drift = _noise(dice, dice.integers(6, 40)).cumsum(0) * (0.05 if on_set else 0.2)
        shots.append(_unit(0.5 * look + first + drift))
    return np.concatenate(shots)[:ticks]


def generated_day(dice: np.random.Generator) -> tuple[Descriptors, list[float]]:
    """The descriptors, and the middle of each airing of a spot that airs more than once."""
    spots = [_shots(dice, dice.choice([5, 15, 20, 30]), _noise(dice)) for _ in range(SPOTS)]
    aired: list[list[float]] = [[] for _ in spots]
    parts, ticks, thirds = [], 0, []
    for slot in range(round(DAY / SLOT)):
        if slot % 8 != 7:
            programme = _shots(dice, SLOT, _noise(dice), sets=4 * (slot % 2))
            thirds = np.array_split(programme if slot != 5 else programme[[0] * len(programme)], 3)
        for third in thirds:
            chosen = dice.choice(SPOTS, SPOTS_A_BREAK, replace=False)
            parts.append(third[: len(third) - sum(len(spots[number]) for number in chosen)])
            ticks += len(parts[-1])
            for number in chosen:
                aired[number].append((ticks + len(spots[number]) / 2) * TICK)
                parts.append(spots[number])
                ticks += len(spots[number])
    # About two samples a second, on no fixed beat. Every other one has a second view.
    sampled = np.cumsum(dice.choice([1, 2, 2, 2, 3], ticks // 2 - 1000))
    rows = sampled.repeat(1 + np.arange(len(sampled)) % 2)
    vectors = _unit(np.concatenate(parts)[rows] + 0.08 * _noise(dice, len(rows)))
    zeros, regions = np.zeros(len(rows), np.uint8), np.zeros((len(rows), 4), np.float32)
    descriptors = Descriptors(rows * TICK, zeros, regions, zeros, vectors, zeros + np.float32(0.35))
    return descriptors, [time for times in aired if len(times) > 1 for time in times]
