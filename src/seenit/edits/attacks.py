"""The fixed transformations (VT) and attacks (AT) of the shots and image query paper."""

import math

import cv2
import numpy as np

from seenit.arrays import Pixels
from seenit.edits.kit import Edit, Kit, centred, scaled
from seenit.edits.overlay import blended, with_patch
from seenit.edits.shape import cropped, mirror, rotated
from seenit.edits.tone import LEVELS, curved, with_noise


def _project(picture: Pixels, kit: Kit) -> Pixels:
    # The paper gives the matrix for row vectors; the whole result is kept in view.
    cos, sin = math.cos(math.radians(1)), math.sin(math.radians(1))
    matrix = np.array([[cos, -sin, 0.001], [sin, cos, 0.001], [0, 0, 1]]).T
    height, width = picture.shape[:2]
    corners = np.array([[[0, 0], [width, 0], [width, height], [0, height]]], np.float32)
    left, top, across, down = cv2.boundingRect(cv2.perspectiveTransform(corners, matrix))
    into_view = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
    return cv2.warpPerspective(picture, into_view @ matrix, (across, down))


TRANSFORMATIONS: dict[str, Edit] = {
    "VT1": mirror,
    "VT2": lambda picture, kit: curved(picture, (LEVELS - 128) * 1.1 + 128),
    "VT3": lambda picture, kit: with_noise(picture, kit, 25.5),
    "VT4": lambda picture, kit: curved(picture, LEVELS + 25.5),
    "VT5": lambda picture, kit: cropped(picture, 0.8, 0.8),
    "VT6": lambda picture, kit: rotated(picture, 5),
    "VT7": _project,
    "VT8": lambda picture, kit: centred(kit.other(*picture.shape[1::-1]), scaled(picture, 0.9)),
    "VT9": lambda picture, kit: blended(picture, kit, 0.4),
    "VT10": lambda picture, kit: with_patch(picture, kit, 0.15),
}

ATTACKS: dict[str, tuple[str, ...]] = {
    "AT1": ("VT1",),
    "AT2": ("VT2", "VT3"),
    "AT3": ("VT1", "VT2", "VT3"),
    "AT4": ("VT4", "VT5"),
    "AT5": ("VT1", "VT4", "VT5"),
    "AT6": ("VT5", "VT6", "VT3"),
    "AT7": ("VT7",),
    "AT8": ("VT7", "VT4", "VT5"),
    "AT9": ("VT10", "VT8"),
    "AT10": ("VT9", "VT10"),
}
