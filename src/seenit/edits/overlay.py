"""Edits that draw over the picture."""

import string
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seenit.arrays import Pixels
from seenit.edits.kit import Colour, Kit, filled, pasted, scaled

LETTER_HEIGHT = 28
LETTERS = string.ascii_lowercase * 3 + string.digits + "@#!?" + " " * 16


@cache
def _glyph(letter: str, bold: int) -> Pixels:
    font = ImageFont.load_default(LETTER_HEIGHT - 6)
    sheet = Image.new("L", (round(font.getlength(letter)) + 2 * bold + 1, LETTER_HEIGHT))
    ImageDraw.Draw(sheet).text((bold, 0), letter, 255, font, stroke_width=bold)
    return np.asarray(sheet)


@lru_cache(maxsize=64)
def _lettering(words: str, bold: int, height: int) -> Pixels:
    return scaled(np.hstack([_glyph(letter, bold) for letter in words]), height / LETTER_HEIGHT)


def written(
    picture: Pixels, kit: Kit, x: float, y: float, height: float, colour: Colour, opacity: float = 1
) -> Pixels:
    """Write a line of nonsense. Its place and height are shares of the picture."""
    words = "".join(kit.dice.choices(LETTERS, k=kit.dice.randint(6, 28)))
    words = words.upper() if kit.dice.random() < 0.4 else words
    mask = _lettering(words, kit.dice.randint(0, 1), max(4, round(height * picture.shape[0])))
    left, top = round(x * picture.shape[1]), round(y * picture.shape[0])
    return pasted(picture, filled(mask.shape[1], mask.shape[0], colour), left, top, mask * opacity)


def text(picture: Pixels, kit: Kit) -> Pixels:
    dice = kit.dice
    for _ in range(dice.randint(1, 5)):
        colour = dice.choice([(255, 255, 255), kit.colour()])
        x, y, height = dice.uniform(0, 0.4), dice.uniform(0, 0.85), dice.uniform(0.07, 0.24)
        picture = written(picture, kit, x, y, height, colour, min(1, dice.uniform(0.5, 2)))
    return picture


def caption(picture: Pixels, kit: Kit) -> Pixels:
    """Banners with text across the top, the bottom or both."""
    height, width = picture.shape[:2]
    share = kit.dice.uniform(0.12, 0.22)
    for top in kit.dice.choice([[0.0], [1 - share], [0.0, 1 - share]]):
        red, green, blue = banner = kit.backdrop_colour()
        picture = pasted(picture, filled(width, height * share, banner), 0, round(top * height))
        ink = (0, 0, 0) if red + green + blue > 380 else (255, 255, 255)
        picture = written(picture, kit, 0.05, top + share * 0.15, share * 0.7, ink)
    return picture


def emoji(picture: Pixels, kit: Kit) -> Pixels:
    """Stick on drawn faces and stars."""
    picture, dice = picture.copy(), kit.dice
    height, width = picture.shape[:2]
    for _ in range(dice.randint(1, 3)):
        radius = max(2, round(min(height, width) * dice.uniform(0.08, 0.24)))
        x, y = dice.randrange(width), dice.randrange(height)
        colour, ink = dice.choice([(255, 204, 50), kit.colour()]), (70, 40, 10)
        if dice.random() < 0.4:
            corners = 2 * dice.randint(3, 8)
            reach = radius * np.resize([1.3, dice.uniform(0.5, 1.1)], corners)
            tips = x + y * 1j + reach * np.exp(2j * np.pi * np.arange(corners) / corners)
            cv2.fillPoly(picture, [np.c_[tips.real, tips.imag].astype(np.int32)], colour)
            continue
        cv2.circle(picture, (x, y), radius, colour, -1, cv2.LINE_AA)
        for side in (-1, 1):
            cv2.circle(picture, (x + side * radius // 3, y - radius // 4), radius // 7, ink, -1)
        mouth = radius // 2, round(radius * dice.uniform(0.1, 0.5))
        cv2.ellipse(picture, (x, y + radius // 5), mouth, 0, 0, 180, ink, dice.choice([-1, 2]))
    return picture


def stripes(picture: Pixels, kit: Kit) -> Pixels:
    height, width = picture.shape[:2]
    gap, slant = max(3, round(height / kit.dice.uniform(4, 22))), kit.dice.uniform(-1, 1)
    thickness, colour = max(1, round(gap * kit.dice.uniform(0.1, 0.4))), kit.colour()
    striped = picture.copy()
    for y in range(-width, height + width, gap):
        cv2.line(striped, (0, y), (width, round(y + slant * width)), colour, thickness)
    opacity = kit.dice.uniform(0.35, 1)
    return cv2.addWeighted(striped, opacity, picture, 1 - opacity, 0)


def scribble(picture: Pixels, kit: Kit) -> Pixels:
    """Arrows, rings and censoring boxes."""
    picture, dice = picture.copy(), kit.dice
    height, width = picture.shape[:2]
    for _ in range(dice.randint(2, 6)):
        x, y, size = dice.randrange(width), dice.randrange(height), min(height, width)
        end = x + round(size * dice.uniform(-0.4, 0.4)), y + round(size * dice.uniform(-0.3, 0.3))
        colour, pen, kind = kit.colour(), max(1, size // dice.randint(25, 80)), dice.randrange(3)
        if kind == 0:
            cv2.arrowedLine(picture, (x, y), end, colour, pen)
        elif kind == 1:
            cv2.circle(picture, (x, y), abs(end[0] - x), colour, pen)
        else:
            cv2.rectangle(picture, (x, y), end, colour, -1)
    return picture


def with_patch(picture: Pixels, kit: Kit, side: float) -> Pixels:
    patch = kit.other(round(picture.shape[1] * side), round(picture.shape[0] * side))
    return pasted(picture, patch, *kit.place(patch, picture))


def image_overlay(picture: Pixels, kit: Kit) -> Pixels:
    return with_patch(picture, kit, kit.dice.uniform(0.25, 0.55))


def blended(picture: Pixels, kit: Kit, share: float) -> Pixels:
    return cv2.addWeighted(picture, 1 - share, kit.other(*picture.shape[1::-1]), share, 0)


def blend(picture: Pixels, kit: Kit) -> Pixels:
    return blended(picture, kit, kit.dice.uniform(0.15, 0.42))
