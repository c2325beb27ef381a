"""Edits that change colour and texture and leave everything in its place."""

import cv2
import numpy as np
from PIL import Image, ImageFilter

from seenit.arrays import Floats, Pixels
from seenit.edits.kit import Kit, resized, scaled

LEVELS = np.arange(256, dtype=np.float32)
LUMA = np.array([0.299, 0.587, 0.114])
SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
FILTERS = (
    ImageFilter.CONTOUR,
    ImageFilter.DETAIL,
    ImageFilter.EMBOSS,
    ImageFilter.SHARPEN,
    ImageFilter.SMOOTH_MORE,
    ImageFilter.UnsharpMask(3, 250),
    ImageFilter.MaxFilter(3),
    ImageFilter.MinFilter(3),
)


def curved(picture: Pixels, curve: Floats) -> Pixels:
    return cv2.LUT(picture, np.clip(curve, 0, 255).astype(np.uint8))


def with_noise(picture: Pixels, kit: Kit, sigma: float) -> Pixels:
    # Summing two uniform bytes is close enough to Gaussian, and several times quicker.
    first, second = kit.grain().integers(0, 256, (2, *picture.shape), np.uint8)
    gain = sigma / 104.5
    return cv2.add(
        picture,
        cv2.addWeighted(first, gain, second, -gain, 0, dtype=cv2.CV_16S),
        dtype=cv2.CV_8U,
    )


def brightness(picture: Pixels, kit: Kit) -> Pixels:
    return curved(picture, LEVELS * kit.dice.uniform(0.5, 1.5) + kit.dice.uniform(-25, 25))


def contrast(picture: Pixels, kit: Kit) -> Pixels:
    gamma = 255 * (LEVELS / 255) ** (2 ** kit.dice.uniform(-0.7, 0.7))
    return curved(picture, (gamma - 128) * kit.dice.uniform(0.5, 1.7) + 128)


def recolour(picture: Pixels, kit: Kit) -> Pixels:
    """Turn the hue about the grey axis, change the saturation and tint."""
    turn, _ = cv2.Rodrigues(np.full(3, kit.dice.gauss(0, 0.9) / 3**0.5))
    saturation = kit.dice.uniform(0.3, 2.0)
    saturate = saturation * np.eye(3) + (1 - saturation) * LUMA
    tint = np.diag([kit.dice.uniform(0.75, 1.25) for _ in range(3)])
    return cv2.transform(picture, tint @ saturate @ turn)


def greyscale(picture: Pixels, kit: Kit) -> Pixels:
    return cv2.transform(picture, SEPIA if kit.dice.random() < 0.3 else np.tile(LUMA, (3, 1)))


def invert(picture: Pixels, kit: Kit) -> Pixels:
    return cv2.bitwise_not(picture)


def posterise(picture: Pixels, kit: Kit) -> Pixels:
    step = kit.dice.choice([32, 48, 64])
    return curved(picture, LEVELS // step * step + step / 2)


def noise(picture: Pixels, kit: Kit) -> Pixels:
    return with_noise(picture, kit, kit.dice.uniform(6, 36))


def blur(picture: Pixels, kit: Kit) -> Pixels:
    return cv2.GaussianBlur(picture, (0, 0), kit.dice.uniform(0.002, 0.009) * max(picture.shape))


def pixelate(picture: Pixels, kit: Kit) -> Pixels:
    small = scaled(picture, kit.dice.uniform(56, 140) / max(picture.shape))
    method = kit.dice.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR])
    return cv2.resize(small, picture.shape[1::-1], interpolation=method)


def compress(picture: Pixels, kit: Kit) -> Pixels:
    _, data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, kit.dice.randint(8, 50)])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def photo_filter(picture: Pixels, kit: Kit) -> Pixels:
    return np.asarray(Image.fromarray(picture).filter(kit.dice.choice(FILTERS)))


def edge_enhance(picture: Pixels, kit: Kit) -> Pixels:
    return np.asarray(Image.fromarray(picture).filter(ImageFilter.EDGE_ENHANCE_MORE))


def vignette(picture: Pixels, kit: Kit) -> Pixels:
    y, x = np.mgrid[-1:1:16j, -1:1:16j]
    light = 255 * np.exp(-kit.dice.uniform(0.4, 1.3) * (x * x + y * y))
    shade = resized(np.dstack([light.astype(np.uint8)] * 3), *picture.shape[1::-1])
    return cv2.multiply(picture, shade, scale=1 / 255)


def legofy(picture: Pixels, kit: Kit) -> Pixels:
    """Rebuild the picture from studded bricks of one colour each."""
    height, width = picture.shape[:2]
    bricks = scaled(picture, kit.dice.uniform(30, 60) / max(height, width))
    stud = np.full((8, 8, 3), 128, np.uint8)
    cv2.circle(stud, (4, 4), 2, (90, 90, 90), 1)
    cv2.circle(stud, (3, 3), 2, (160, 160, 160), 1)
    stud[-1], stud[:, -1] = 95, 95
    wall = cv2.resize(bricks, None, fx=8, fy=8, interpolation=cv2.INTER_NEAREST)
    studs = np.tile(stud, (*bricks.shape[:2], 1))
    return resized(cv2.addWeighted(wall, 1, studs, 1, -128), width, height)


def solarise(picture: Pixels, kit: Kit) -> Pixels:
    return curved(picture, np.where(kit.dice.uniform(150, 220) < LEVELS, 255 - LEVELS, LEVELS))


def halftone(picture: Pixels, kit: Kit) -> Pixels:
    """Print each channel as dots."""
    pitch = max(picture.shape) / kit.dice.uniform(60, 110)
    down, across = (np.sin(np.arange(size) * 2 * np.pi / pitch) for size in picture.shape[:2])
    screen = 128 + 120 * np.outer(down, across)
    dots: Pixels = (picture > screen[..., None]).astype(np.uint8) * 255
    return dots


def cartoon(picture: Pixels, kit: Kit) -> Pixels:
    flat = cv2.medianBlur(picture, kit.dice.choice([5, 7]))
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 9, 5)
    return cv2.bitwise_and(flat, flat, mask=ink)
