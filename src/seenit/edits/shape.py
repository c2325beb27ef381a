"""Edits that cut, turn or bend the picture."""

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.edits.kit import Colour, Kit, resized


def cropped(picture: Pixels, width: float, height: float, x: float = 0.5, y: float = 0.5) -> Pixels:
    """Keep these shares of the sides; `x` and `y` say how much of the rest goes left and above."""
    rows, columns = picture.shape[:2]
    kept_rows, kept_columns = max(2, round(rows * height)), max(2, round(columns * width))
    top, left = round((rows - kept_rows) * y), round((columns - kept_columns) * x)
    return np.ascontiguousarray(picture[top : top + kept_rows, left : left + kept_columns])


def rotated(picture: Pixels, degrees: float, zoom: float = 1, fill: Colour = (0, 0, 0)) -> Pixels:
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    return cv2.warpAffine(picture, matrix, (width, height), borderValue=fill)


def tilt(picture: Pixels, kit: Kit, least: float, most: float) -> Floats:
    """A homography that pulls each corner inwards by a share of the sides."""
    height, width = picture.shape[:2]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    pulls = np.array([kit.dice.uniform(least, most) for _ in range(8)]).reshape(4, 2)
    before, after = corners * (width, height), np.abs(corners - pulls) * (width, height)
    return cv2.getPerspectiveTransform(before.astype(np.float32), after.astype(np.float32))


def mirror(picture: Pixels, kit: Kit) -> Pixels:
    return cv2.flip(picture, 1)


def upside_down(picture: Pixels, kit: Kit) -> Pixels:
    return cv2.flip(picture, kit.dice.choice([0, -1]))


def quarter_turn(picture: Pixels, kit: Kit) -> Pixels:
    turn = kit.dice.choice([cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE])
    return cv2.rotate(picture, turn)


def light_crop(picture: Pixels, kit: Kit) -> Pixels:
    return cropped(picture, 0.8, 0.8, kit.dice.random(), kit.dice.random())


def hard_crop(picture: Pixels, kit: Kit) -> Pixels:
    width, height = kit.dice.uniform(0.45, 0.8), kit.dice.uniform(0.45, 0.8)
    return cropped(picture, width, height, kit.dice.random(), kit.dice.random())


def vertical_crop(picture: Pixels, kit: Kit) -> Pixels:
    """A 9:16 cut from a wide picture, or a 16:9 cut from a tall one."""
    height, width = picture.shape[:2]
    share, place = min(height, width) / max(height, width) * 9 / 16, kit.dice.triangular(0.1, 0.9)
    if width >= height:
        return cropped(picture, share, 1, x=place)
    return cropped(picture, 1, share, y=place)


def stretch(picture: Pixels, kit: Kit) -> Pixels:
    factor = 2 ** kit.dice.uniform(-0.35, 0.35)
    return resized(picture, picture.shape[1] * factor, picture.shape[0] / factor)


def rotate(picture: Pixels, kit: Kit) -> Pixels:
    degrees = kit.dice.choice([-1, 1]) * kit.dice.triangular(3, 40, 5)
    return rotated(picture, degrees, kit.dice.uniform(0.8, 1.25), kit.backdrop_colour())


def perspective(picture: Pixels, kit: Kit) -> Pixels:
    matrix, fill = tilt(picture, kit, 0, 0.22), kit.backdrop_colour()
    return cv2.warpPerspective(picture, matrix, picture.shape[1::-1], borderValue=fill)


def fisheye(picture: Pixels, kit: Kit) -> Pixels:
    height, width = picture.shape[:2]
    focal = max(height, width) / 2
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    return cv2.undistort(picture, camera, np.array([kit.dice.uniform(0.08, 0.25), 0, 0, 0]))


def glitch(picture: Pixels, kit: Kit) -> Pixels:
    """Pull the colour channels apart and slide bands of rows sideways."""
    height, width = picture.shape[:2]
    shift = round(width * kit.dice.uniform(0.005, 0.02))
    result = np.dstack([np.roll(picture[..., c], (c - 1) * shift, axis=1) for c in range(3)])
    for _ in range(6):
        top = kit.dice.randrange(height)
        band = result[top : top + round(height * kit.dice.uniform(0.02, 0.07))]
        band[:] = np.roll(band, round(width * kit.dice.uniform(-0.08, 0.08)), axis=1)
    return result
