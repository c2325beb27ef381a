"""The effects of editing apps. Training alone draws them, so benchmarks stay as they are."""

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.edits.kit import Edit, Kit, filled, pasted, resized, scaled
from seenit.edits.overlay import written
from seenit.edits.shape import rotated
from seenit.edits.tone import LEVELS, LUMA, curved


def _cloud(kit: Kit, cells: int, picture: Pixels) -> Pixels:
    """Smooth noise of one channel, as large as the picture."""
    knots = kit.grain().integers(0, 256, (cells, cells), np.uint8)
    return cv2.resize(knots, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def grade(picture: Pixels, kit: Kit) -> Pixels:
    """A rising curve of its own for each channel."""
    knots = np.sort(kit.grain().uniform(-30, 285, (3, 5)))
    curves = [np.interp(LEVELS, np.linspace(0, 255, 5), channel) for channel in knots]
    return curved(picture, np.dstack(curves))


def duotone(picture: Pixels, kit: Kit) -> Pixels:
    dark, light = np.array(kit.colour()) * 0.4, 255 - np.array(kit.colour()) * 0.5
    return cv2.transform(picture, np.c_[np.outer((light - dark) / 255, LUMA), dark])


def local_contrast(picture: Pixels, kit: Kit) -> Pixels:
    equalise = cv2.createCLAHE(kit.dice.uniform(2, 6), (4, 4))
    return cv2.merge([equalise.apply(channel) for channel in cv2.split(picture)])


def motion_blur(picture: Pixels, kit: Kit) -> Pixels:
    length = max(2, round(max(picture.shape) * kit.dice.uniform(0.01, 0.04)))
    return cv2.blur(picture, kit.dice.choice([(length, 1), (1, length)]))


def ghost(picture: Pixels, kit: Kit) -> Pixels:
    echo = rotated(picture, kit.dice.uniform(-3, 3), kit.dice.uniform(1.03, 1.2))
    return cv2.addWeighted(picture, 0.6, echo, 0.4, 0)


def light_leak(picture: Pixels, kit: Kit) -> Pixels:
    glow = filled(picture.shape[1], picture.shape[0], kit.colour())
    return pasted(picture, glow, 0, 0, _cloud(kit, 3, picture) // 4 * 3)


def confetti(picture: Pixels, kit: Kit) -> Pixels:
    picture, dice = picture.copy(), kit.dice
    snow, size = dice.random() < 0.5, max(picture.shape) // dice.randint(40, 140)
    for _ in range(dice.randint(30, 120)):
        spot = dice.randrange(picture.shape[1]), dice.randrange(picture.shape[0])
        cv2.circle(picture, spot, size, (255, 255, 255) if snow else kit.colour(), -1)
    return picture


def cutouts(picture: Pixels, kit: Kit) -> Pixels:
    """Ragged pieces of another picture in front, as a presenter stands before a green screen."""
    front = cv2.inRange(_cloud(kit, kit.dice.randint(3, 6), picture), (175,), (255,))
    return cv2.copyTo(kit.other(*picture.shape[1::-1]), front, picture.copy())


def oval_frame(picture: Pixels, kit: Kit) -> Pixels:
    height, width = picture.shape[:2]
    window, share = np.zeros((height, width), np.uint8), kit.dice.uniform(0.85, 1.2)
    cv2.ellipse(window, ((width / 2, height / 2), (width * share, height * share), 0), (255,), -1)
    mount = kit.dice.choice([kit.other(width, height), filled(width, height, kit.colour())])
    return cv2.copyTo(picture, window, mount)


def censor(picture: Pixels, kit: Kit) -> Pixels:
    height, width = picture.shape[:2]
    patch = scaled(picture, kit.dice.uniform(0.25, 0.55))
    x, y = kit.place(patch, picture)
    coarse = cv2.resize(resized(picture, 16, 16), (width, height), interpolation=cv2.INTER_NEAREST)
    return pasted(picture, coarse[y : y + patch.shape[0], x : x + patch.shape[1]], x, y)


def watermarks(picture: Pixels, kit: Kit) -> Pixels:
    rows, opacity = kit.dice.randint(4, 8), kit.dice.uniform(0.3, 0.7)
    for row in range(rows):
        left = kit.dice.uniform(0, 0.3)
        picture = written(picture, kit, left, row / rows, 0.6 / rows, (255, 255, 255), opacity)
    return picture


def shear(picture: Pixels, kit: Kit) -> Pixels:
    height, width = picture.shape[:2]
    across, down = kit.dice.uniform(-0.35, 0.35), kit.dice.uniform(-0.2, 0.2)
    matrix = np.array([[1, across, -across * height / 2], [down, 1, -down * width / 2]])
    return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def zoom_turn(picture: Pixels, kit: Kit) -> Pixels:
    return rotated(picture, kit.dice.uniform(-45, 45), kit.dice.uniform(1.2, 1.6))


EFFECTS: tuple[Edit, ...] = (
    *(grade, duotone, local_contrast, motion_blur, ghost, light_leak, confetti),
    *(cutouts, oval_frame, censor, watermarks, shear, zoom_turn),
)
