"""Generated reels: shots joined by transitions, with the class of every frame."""

import cv2
import numpy as np
from numpy.random import Generator

from seenit.arrays import Floats, Ints, Pixels
from seenit.boundaries.candidates import LEAST_JUMP
from seenit.boundaries.changes import HEIGHT, WIDTH
from seenit.training.shots import effects
from seenit.training.shots.camera import Scene, spread
from seenit.training.shots.effects import each_frame
from seenit.training.shots.footage import Footage

WITHIN, CUT, DISSOLVE, FADE, WIPE = range(5)
UNSURE = -100
"""Frames that people would disagree about teach nothing."""
MISLEADING = (
    (effects.flash, 0.2),
    (effects.relight, 0.2),
    (effects.defocus, 0.04),
    (effects.caption, 0.2),
)
PLAIN_JUMP = 2.0
"""A cut within a scene must change this many times more than the frames beside it do."""


def _progress(count: int, dice: Generator) -> Floats:
    even = np.arange(1, count + 1) / (count + 1)
    curves = even, even, even, even * even * (3 - 2 * even), even ** spread(dice, 0.6, 1.7)
    return curves[dice.integers(len(curves))]


def _wipe_order(dice: Generator) -> Floats:
    """[HEIGHT, WIDTH]: when each pixel changes over, from 0 to 1."""
    y, x = np.mgrid[-1 : 1 : HEIGHT * 1j, -1.5 : 1.5 : WIDTH * 1j]
    angle = dice.integers(4) * np.pi / 2 if dice.random() < 0.7 else dice.uniform(0, 2 * np.pi)
    line = x * np.cos(angle) + y * np.sin(angle)
    iris, box, hand = np.hypot(x, y), np.maximum(abs(x) / 1.5, abs(y)), np.arctan2(x, y)
    shapes = [line] * 6 + [iris, iris, box, hand, abs(line), line % dice.uniform(0.3, 0.8)]
    order = shapes[dice.integers(len(shapes))] * dice.choice([-1, 1])
    return np.asarray((order - order.min()) / np.ptp(order), np.float32)


def _slid(old: Floats, new: Floats, dice: Generator) -> Floats:
    """The new picture pushes the old one out, covers it, or is uncovered."""
    axis, way = int(dice.choice([0, 1, 1])), dice.choice([-1, 1])
    moves = [(1, 1), (1, 1), (0, 1), (1, 0)][dice.integers(4)]
    size, mixed = old.shape[1 + axis], []
    for number, pair in enumerate(zip(old, new, strict=True), 1):
        shift = way * round(number / (len(old) + 1) * size)
        leaving, coming = (np.roll(f, shift * m, axis) for f, m in zip(pair, moves, strict=True))
        is_new = (np.arange(size) < abs(shift))[::way].reshape(-1, *[1] * (2 - axis))
        mixed.append(np.where(is_new, coming, leaving))
    return np.stack(mixed)


def _mixed(kind: int, old: Floats, new: Floats, dice: Generator) -> Floats:
    progress = _progress(len(old), dice)
    share = each_frame(progress)
    if kind == WIPE:
        if dice.random() < 0.25:
            return _slid(old, new, dice)
        soft = spread(dice, 0.02, 0.5) if dice.random() < 0.4 else 0.025
        share = ((share * (1 + soft) - _wipe_order(dice)[..., None]) / soft).clip(0, 1)
    elif dice.random() < 0.15:
        # Mixed as light, and not as code values.
        return np.asarray(np.sqrt(old**2 + (new**2 - old**2) * share))
    return np.asarray(old + (new - old) * share)


def _gap(a: Floats, b: Floats) -> float:
    return float(np.abs(a - b).mean())


class _Reel:
    def __init__(self, footage: Footage, dice: Generator) -> None:
        self._footage, self._dice = footage, dice
        self._new_scene()
        self._pace = spread(dice, 20, 90)
        self.frames: list[Floats] = []
        self.classes: list[int] = []

    def _new_scene(self) -> None:
        self._scene, self._grade = Scene(self._footage, self._dice), effects.grade(self._dice)

    def _shot(self, count: int, again: bool) -> Floats:
        dice = self._dice
        if not again:
            self._new_scene()
            if dice.random() < 0.04:
                return effects.card(count, dice)
        pixels = self._scene.shot(count, again).reshape(-1, WIDTH, 3).astype(np.float32)
        frames = cv2.transform(pixels, self._grade).reshape(count, HEIGHT, WIDTH, 3)
        for effect, chance in MISLEADING:
            if dice.random() < chance:
                effect(frames, dice)
        if dice.random() < 0.06:
            frames = frames[np.arange(count) // (held := dice.choice([2, 2, 2, 3, 3, 4, 6])) * held]
        return np.asarray(frames.clip(0, 255))

    def _join(self, kind: int, overlap: int, shot: Floats) -> None:
        """`overlap` frames of the shot are mixed into the end of the reel."""
        if overlap:
            mixed = _mixed(kind, np.stack(self.frames[-overlap:]), shot[:overlap], self._dice)
            self.frames[-overlap:], self.classes[-overlap:] = list(mixed), [kind] * overlap
        self.frames += list(shot[overlap:])
        self.classes += [WITHIN if overlap else kind] + [WITHIN] * (len(shot) - overlap - 1)

    def _room(self) -> int:
        """Frames at the end that no transition has used."""
        used = (n for n, kind in enumerate(reversed(self.classes)) if kind != WITHIN)
        return max(0, next(used, len(self.classes)) - 5)

    def _cut(self, length: int) -> None:
        dice, at = self._dice, len(self.frames)
        again = dice.random() < 0.35
        blended = not again and dice.random() < 0.06 and self._room() > 0
        self._join(CUT, int(blended), self._shot(length + 1, again))
        if blended:
            self.classes[at - 1 : at + 1] = CUT, UNSURE
        else:
            before, jump, after = (_gap(*self.frames[n - 1 : n + 1]) for n in range(at - 1, at + 2))
            if jump < LEAST_JUMP + again or (again and jump < PLAIN_JUMP * max(before, after)):
                self.classes[at] = UNSURE

    def _fade(self, length: int) -> None:
        dice = self._dice
        colour = dice.choice([0, 0, 0, 0, 255, 255, int(dice.integers(256))])
        out = min(self._room(), round(spread(dice, 2, 36))) * (dice.random() < 0.85)
        rise = round(spread(dice, 2, 36)) * (dice.random() < 0.85)
        rest = (
            dice.choice([1, 1, 2, int(dice.integers(3, 30))])
            if out and rise
            else dice.integers(5, 30)
        )
        blank = np.full((out + rest + rise, HEIGHT, WIDTH, 3), colour, np.float32)
        self._join(FADE if out else CUT, out, blank)
        if out and rise and rest < 8:
            self.classes[-rest - rise :] = [FADE] * (rest + rise)
        self._join(FADE if rise else CUT, rise, self._shot(rise + length, dice.random() < 0.1))

    def extend(self) -> None:
        dice = self._dice
        length = max(3, round(self._pace * spread(dice, 0.25, 2.5)))
        kind = dice.choice([CUT, DISSOLVE, FADE, WIPE], p=[0.5, 0.25, 0.09, 0.16])
        overlap = min(self._room(), round(spread(dice, 3.5, 75 if kind == DISSOLVE else 45)))
        if not self.frames:
            self._join(WITHIN, 0, self._shot(length, False))
        elif kind == FADE:
            self._fade(length)
        elif kind == CUT or overlap < 3:
            self._cut(length)
        else:
            shot = self._shot(overlap + length, kind == DISSOLVE and dice.random() < 0.05)
            if _gap(self.frames[-overlap // 2], shot[overlap // 2]) < 6:
                kind = UNSURE
            self._join(kind, overlap, shot)


def _shown(count: int, dice: Generator) -> Ints:
    """Which frames are played: all, or with the repeats and drops of a change of rate."""
    choice = dice.random()
    if choice < 0.12:
        return np.asarray(np.arange(count) * dice.choice([0.4, 0.5, 0.8, 0.8, 5 / 6]), int)
    if choice < 0.22:
        return np.asarray(dice.geometric(dice.uniform(0.55, 0.9), count).clip(max=5).cumsum() - 1)
    if choice < 0.32:
        stalls = dice.random(count) < 0.03
        return np.cumsum(1 + stalls * dice.integers(1, 4, count)) - 1
    return np.arange(count)


def make_reel(footage: Footage, count: int, dice: Generator) -> tuple[Pixels, Ints]:
    """Thumbnails [count, HEIGHT, WIDTH, 3] and their classes [count]."""
    reel, shown = _Reel(footage, dice), _shown(count, dice)
    shown += dice.integers(30)
    while len(reel.frames) <= shown[-1]:
        reel.extend()
    frames, written = np.stack([reel.frames[number] for number in shown]), np.array(reel.classes)
    classes = np.where(written == CUT, WITHIN, written)[shown]
    # A cut shows on the first frame that is played after it, and only there.
    classes[1:][np.diff(np.cumsum(written == CUT)[shown]) > 0] = CUT
    if dice.random() < 0.25:
        effects.frame_with_bars(frames, dice)
    if dice.random() < 0.25:
        effects.caption(frames, dice, lasting=True)
    effects.compress(frames, dice)
    return (frames + 0.5).clip(0, 255).astype(np.uint8), classes
