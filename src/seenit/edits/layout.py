"""Edits that set the picture inside something larger."""

import math

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.edits.kit import Kit, centred, filled, fitted, pasted, resized, scaled
from seenit.edits.overlay import written
from seenit.edits.shape import tilt
from seenit.edits.tone import LEVELS, curved, with_noise


def _other_shape(picture: Pixels, kit: Kit) -> tuple[int, int]:
    """A frame of about the picture's size that it can't fill."""
    height, width = picture.shape[:2]
    side, ratio = max(height, width), kit.dice.choice([9 / 16, 4 / 5, 1])
    return (round(side * ratio), side) if width > height * 1.1 else (side, round(side * 9 / 16))


def letterbox(picture: Pixels, kit: Kit) -> Pixels:
    width, height = _other_shape(picture, kit)
    return centred(filled(width, height, (0, 0, 0)), fitted(picture, width, height))


def pad_square(picture: Pixels, kit: Kit) -> Pixels:
    side = max(picture.shape[:2])
    inner = scaled(picture, kit.dice.uniform(0.7, 1))
    return centred(filled(side, side, kit.backdrop_colour()), inner)


def blurred_bars(picture: Pixels, kit: Kit) -> Pixels:
    width, height = _other_shape(picture, kit)
    haze = cv2.GaussianBlur(resized(picture, 32, 32), (0, 0), kit.dice.uniform(0.8, 2))
    return centred(resized(haze, width, height), fitted(picture, width, height))


def _inset(picture: Pixels, kit: Kit, least: float, most: float) -> tuple[Pixels, Pixels]:
    inner = scaled(picture, kit.dice.uniform(least, most))
    if kit.dice.random() < 0.4:
        inner = cv2.copyMakeBorder(inner, 2, 2, 2, 2, cv2.BORDER_CONSTANT, value=kit.colour())
    return inner, kit.other(*picture.shape[1::-1])


def inset(picture: Pixels, kit: Kit) -> Pixels:
    inner, outer = _inset(picture, kit, 0.5, 0.85)
    return pasted(outer, inner, *kit.place(inner, outer))


def reaction(picture: Pixels, kit: Kit) -> Pixels:
    """The picture shrunk into a corner of other footage."""
    inner, outer = _inset(picture, kit, 0.25, 0.5)
    margin = kit.dice.uniform(0, 0.08)
    y, x = (
        round((outer.shape[axis] - inner.shape[axis]) * kit.dice.choice([margin, 1 - margin]))
        for axis in (0, 1)
    )
    return pasted(outer, inner, x, y)


def moving_inset(picture: Pixels, kit: Kit) -> Pixels:
    inner, outer = _inset(picture, kit, 0.3, 0.55)
    y, x = (
        (outer.shape[axis] - inner.shape[axis])
        * (1 + math.sin(kit.dice.uniform(0, 6.3) + kit.time * kit.dice.uniform(0.15, 0.5)))
        for axis in (0, 1)
    )
    return pasted(outer, inner, round(x / 2), round(y / 2))


def _grid(picture: Pixels, kit: Kit, columns: int, rows: int) -> Pixels:
    cell = scaled(picture, 1 / math.sqrt(columns * rows))
    cells = [kit.other(*cell.shape[1::-1]) for _ in range(columns * rows - 1)]
    cells.insert(kit.dice.randrange(columns * rows), cell)
    return np.vstack([np.hstack(cells[row * columns : (row + 1) * columns]) for row in range(rows)])


def stack(picture: Pixels, kit: Kit) -> Pixels:
    return _grid(picture, kit, *kit.dice.choice([(1, 2), (2, 1), (1, 2), (2, 1), (1, 3)]))


def collage(picture: Pixels, kit: Kit) -> Pixels:
    return _grid(picture, kit, *kit.dice.choice([(2, 2), (2, 2), (2, 2), (3, 2), (2, 3), (3, 3)]))


def screenshot(picture: Pixels, kit: Kit) -> Pixels:
    """A post in a feed on a phone, or a player on a desktop page."""
    dice, side = kit.dice, max(picture.shape[:2])
    phone, dark = dice.random() < 0.5, dice.random() < 0.4
    width, height = (round(side * 0.6), side) if phone else (side, round(side * 0.62))
    paper, ink = ((22, 22, 26), (225, 225, 225)) if dark else ((250, 250, 250), (30, 30, 30))
    page = pasted(filled(width, height, paper), filled(width, height * 0.06, kit.colour()), 0, 0)
    for line in range(7):
        page = written(page, kit, dice.uniform(0.02, 0.15), 0.08 + line * 0.13, 0.04, ink)
    for row in range(0 if phone else 4):
        thumbnail = kit.other(round(width * 0.16), round(height * 0.16))
        page = pasted(page, thumbnail, round(width * 0.81), round(height * (0.1 + row * 0.21)))
    share = dice.uniform(0.85, 1) if phone else dice.uniform(0.5, 0.75)
    post = fitted(picture, width * share, height * 0.72)
    left = (width - post.shape[1]) // 2 if phone else round(width * dice.uniform(0.01, 0.05))
    return pasted(page, post, left, round(height * dice.uniform(0.1, 0.26)))


def filmed_screen(picture: Pixels, kit: Kit) -> Pixels:
    """A screen in a room, filmed at an angle by an unsteady hand."""
    height, width = picture.shape[:2]
    screen = curved(picture, 255 * (LEVELS / 255) ** kit.dice.uniform(0.7, 1.3) * 0.85 + 22)
    screen[:: kit.dice.randint(3, 5)] //= np.uint8(2)
    screen = cv2.GaussianBlur(screen, (0, 0), 1.0)
    cv2.rectangle(screen, (0, 0), (width - 1, height - 1), (12, 12, 12), max(2, width // 50))
    sway = [0.008 * width * math.sin(kit.time * kit.dice.uniform(1, 3) + axis) for axis in (0, 1)]
    matrix = np.array([[1, 0, sway[0]], [0, 1, sway[1]], [0, 0, 1]]) @ tilt(picture, kit, 0.04, 0.2)
    room = kit.other(width, height) // 2
    cv2.warpPerspective(screen, matrix, (width, height), room, borderMode=cv2.BORDER_TRANSPARENT)
    return with_noise(room, kit, 5)
