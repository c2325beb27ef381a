"""What the shot network sees: how each frame's neighbours differ, at several distances.

It is never shown a picture, so it can't learn what its few training videos look like. Arrays here
have time as their last axis, along which NumPy's loops are long and fast.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from seenit.arrays import Floats, Ints, Mask, Pixels

WIDTH, HEIGHT = 48, 32
COLUMNS, ROWS = 6, 4
"""Blocks. Ranking them tells a change of the whole picture from a caption or a passer-by."""
LAGS = (1, 2, 4, 8, 16, 32)
SHIFT_LAGS = (1, 4)
FLOW_LAGS = (2, 4)
REACH = LAGS[-1] // 2
BLANK_DEVIATION = 4.0
WINDOW = np.outer(np.hanning(HEIGHT + 2)[1:-1], np.hanning(WIDTH + 2)[1:-1]).astype(np.float32)
SHIFTS = np.hypot(*np.ix_(*(np.fft.fftfreq(n, 1 / n) for n in (HEIGHT, WIDTH)))).ravel()


def thumbnail(picture: Pixels) -> Pixels:
    """From a picture of up to twice the size. An upright one is laid on its side."""
    if picture.shape[0] > picture.shape[1]:
        picture = cv2.transpose(picture)
    return cv2.resize(picture, (WIDTH, HEIGHT))


def greys(thumbnails: Pixels) -> Pixels:
    grey = cv2.cvtColor(thumbnails.reshape(-1, WIDTH, 3), cv2.COLOR_RGB2GRAY)
    return grey.reshape(-1, HEIGHT, WIDTH)


def are_blank(thumbnails: Pixels) -> Mask:
    """Frames of one colour, apart from bars and a logo."""
    middles = greys(thumbnails)[:, HEIGHT // 4 : -HEIGHT // 4 : 2, WIDTH // 8 : -WIDTH // 8 : 2]
    return np.asarray(middles.std((1, 2), dtype=np.float32) < BLANK_DEVIATION)


def _time_last(frames: Pixels) -> Ints:
    flat = cv2.transpose(frames.reshape(len(frames), -1))
    return flat.reshape(*frames.shape[1:], -1).astype(np.int16)


def _blocks(values: Ints) -> Floats:
    """[height, width, ..., time] -> each block's mean, [blocks, time]"""
    length = values.shape[-1]
    rows = values.reshape(ROWS, len(values) // ROWS, -1).sum(1, dtype=values.dtype)
    sums: Ints = rows.reshape(ROWS * COLUMNS, -1, length).sum(1, dtype=values.dtype)
    return sums * np.float32(ROWS * COLUMNS * length / values.size)


def _tiled(values: Ints, scale: float = 1) -> Floats:
    """[HEIGHT, WIDTH, time] -> [blocks, pixels, time]"""
    length = values.shape[-1]
    tiles = values.reshape(ROWS, HEIGHT // ROWS, COLUMNS, -1, length).swapaxes(1, 2)
    return np.asarray(tiles.reshape(ROWS * COLUMNS, -1, length) * np.float32(scale))


def _products(a: Floats, b: Floats) -> Floats:
    """[blocks, pixels, time] twice -> [blocks, time]"""
    return np.asarray(np.einsum("bpt,bpt->bt", a, b) / a.shape[1])


def _around(values: Ints, combine: np.ufunc) -> Ints:
    """`combine` over each pixel's 3x3 neighbourhood."""
    padded = np.pad(values, ((1, 1), (1, 1), (0, 0)), "edge")
    rows = combine(combine(padded[:-2], padded[1:-1]), padded[2:])
    return np.asarray(combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))


def _outside(values: Ints, low: Ints, high: Ints) -> Ints:
    return np.asarray(np.abs(values - np.minimum(np.maximum(values, low), high)))


def _level(difference: Floats) -> Floats:
    return np.asarray(np.log(difference + 0.1))


def _ranked(blocks: Floats, *ranks: int) -> Floats:
    return _level(np.sort(blocks, 0)[list(ranks)])


class _Plane:
    """Grey frames, with the range around each pixel: a small movement stays within it."""

    def __init__(self, values: Ints) -> None:
        self.values = values
        self._low, self._high = _around(values, np.minimum), _around(values, np.maximum)

    def unexplained(self, a: slice, b: slice) -> Floats:
        one, other = (
            _outside(self.values[..., x], self._low[..., y], self._high[..., y])
            for x, y in ((a, b), (b, a))
        )
        return _blocks(one + other)


class _Frames:
    def __init__(self, thumbnails: Pixels) -> None:
        count, grey = len(thumbnails), greys(thumbnails)
        stack = thumbnails.reshape(-1, WIDTH, 3)
        half = cv2.resize(stack, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        half = half.reshape(count, HEIGHT // 2, WIDTH // 2, 3)
        self.colour, self.grey = _time_last(half), _Plane(_time_last(grey))

        coarse = self.colour.sum(2, dtype=np.int16) * np.float32(1 / 3)
        self.mean, self.deviation = coarse.mean((0, 1)), coarse.std((0, 1))
        # A change of light leaves these as they were.
        standard = (coarse - self.mean) * (32 / (self.deviation + 2))
        self.standard = _Plane(standard.clip(-200, 200).astype(np.int16))

        self.ninefold = _around(self.grey.values, np.add)
        self.detail = _tiled(9 * self.grey.values - self.ninefold, 1 / 9)
        self.energy = _products(self.detail, self.detail)
        padded = np.pad(self.ninefold, ((1, 1), (1, 1), (0, 0)), "edge")
        self.across = _tiled(padded[1:-1, 2:] - padded[1:-1, :-2], 1 / 18)
        self.down = _tiled(padded[2:, 1:-1] - padded[:-2, 1:-1], 1 / 18)
        x, y = self.across, self.down
        self.slopes = _products(x, x) + 0.1, _products(x, y), _products(y, y) + 0.1

        levels = (self.colour * 6) >> 8
        bins = levels[:, :, 0] * 36 + levels[:, :, 1] * 6 + levels[:, :, 2]
        counts = np.bincount((bins + np.arange(count) * 216).ravel(), minlength=count * 216)
        self.palette = np.sqrt(counts.reshape(count, 216) * (count / bins.size), dtype=np.float32)

        centred = grey - self.mean[:, None, None]
        spectra = np.fft.rfft2(centred * WINDOW)
        self.phases = spectra * (1 / (np.abs(spectra) + 30))

    def alone(self, before: slice, now: slice) -> Iterator[Floats]:
        yield (self.energy[:, now] < 0.5).mean(0)
        for values in self.mean / 64, _level(self.deviation), _level(self.energy.mean(0)) / 2:
            yield values[now]
            yield np.arcsinh(50 * (values[now] - values[before]))

    def seams(self, before: slice, now: slice) -> Iterator[Floats]:
        """A wipe changes one line at a time, and a push moves a straight edge. A pan does not."""
        grey = self.grey.values
        change = np.abs(grey[..., now] - grey[..., before])
        for axis in 0, 1:
            lines = change.sum(axis, dtype=np.int16) + 16
            yield np.log(lines.max(0) / lines.mean(0))
            edges = np.minimum(np.abs(np.diff(grey, axis=1 - axis)), 24).sum(axis, dtype=np.int16)
            moved = edges[:, now] - edges[:, before]
            yield np.log((moved.max(0).clip(0) + 16) / (np.abs(moved).mean(0) + 16))

    def flow(self, a: slice, now: slice, b: slice) -> Iterator[Floats]:
        """Lucas-Kanade: what is left of the change once each block has been moved to fit."""
        change = _tiled(self.ninefold[..., b] - self.ninefold[..., a], 1 / 9)
        xx, xy, yy = (each[:, now] for each in self.slopes)
        xt, yt = (_products(slope[..., now], change) for slope in (self.across, self.down))
        whole = _products(change, change)
        explained = (yy * xt * xt - 2 * xy * xt * yt + xx * yt * yt) / (xx * yy - xy * xy).clip(
            0.01
        )
        left = (whole - explained).clip(0)
        yield np.log((left.sum(0) + 1) / (whole.sum(0) + 1))
        yield from np.log(np.sort((left + 0.05) / (whole + 0.05), 0)[[5, 14]])
        yield from _ranked(left, 11) / 2

    def differences(self, a: slice, b: slice, shared: Floats) -> Iterator[Floats]:
        colours = _blocks(np.abs(self.colour[..., a] - self.colour[..., b]))
        yield from _ranked(colours, 3, 11, 18, 23)
        moved = self.grey.unexplained(a, b)
        yield from _ranked(moved, 8, 16)
        yield _level(moved.mean(0))
        relit = self.standard.unexplained(a, b)
        yield from _ranked(relit, 11)
        yield _level(relit.mean(0))
        standard = self.standard.values
        yield _level(_blocks(np.abs(standard[..., a] - standard[..., b])).mean(0))
        yield np.log(1.002 - np.einsum("tb,tb->t", self.palette[a], self.palette[b]))

        # Flat blocks, such as bars, have no say.
        most = np.maximum(self.energy[:, a], self.energy[:, b])
        weights = most / (most + 2) + 1e-3
        weights /= weights.sum(0)
        alike = (shared + 0.05) / (np.sqrt(self.energy[:, a] * self.energy[:, b]) + 0.05)
        mean = (weights * alike).sum(0)
        yield from (mean, np.log(1.005 - mean), (weights * (alike > 0.8)).sum(0))

    def shift(self, a: slice, b: slice) -> Iterator[Floats]:
        """Phase correlation: how much of the change is one movement, and how far that goes."""
        surface = np.fft.irfft2(self.phases[a] * self.phases[b].conj()).reshape(-1, len(SHIFTS))
        yield np.log(surface.max(1).clip(0) + 0.01)
        yield np.log1p(SHIFTS[surface.argmax(1)])

    def blend(self, a: slice, now: slice, b: slice, ab: Floats) -> Iterator[Floats]:
        """In a dissolve a frame is a mix of its neighbours; in a wipe each pixel is of one."""
        aa, mm, bb = (self.energy[:, moment] for moment in (a, now, b))
        am, bm = (_products(self.detail[..., end], self.detail[..., now]) for end in (a, b))
        apart = (aa + bb - 2 * ab).clip(0) + 0.2
        off_middle = (mm + (aa + bb + 2 * ab) / 4 - am - bm).clip(0) + 0.1
        yield np.log(off_middle.sum(0) / apart.sum(0))
        yield np.log(np.sort(off_middle / apart, 0)[8])
        along = (bm - am - ab + aa).sum(0)
        off_line = ((mm + aa - 2 * am).sum(0) - along**2 / apart.sum(0)).clip(0) + 2
        yield np.log(off_line / apart.sum(0))

        first, middle, last = (self.grey.values[..., moment] for moment in (a, now, b))
        to_first, to_last = np.abs(middle - first), np.abs(middle - last)
        span, behind, ahead, nearer = (
            _blocks(values).mean(0) + 0.1
            for values in (np.abs(first - last), to_first, to_last, np.minimum(to_first, to_last))
        )
        yield np.log((behind + ahead - span).clip(0) / span + 0.01)
        yield np.log(nearer / span)
        yield behind / (behind + ahead)


def measure(thumbnails: Pixels) -> Floats:
    """uint8 [frames, HEIGHT, WIDTH, 3] -> float32 [frames, measures]. The ends are held."""
    count = len(thumbnails)
    frames = _Frames(thumbnails[np.arange(-REACH, count + REACH).clip(0, count - 1)])

    def moved(offset: int) -> slice:
        return slice(REACH + offset, REACH + offset + count)

    rows = [*frames.alone(moved(-1), moved(0)), *frames.seams(moved(-1), moved(0))]
    for lag in LAGS:
        a, b = moved(lag // 2 - lag), moved(lag // 2)
        shared = _products(frames.detail[..., a], frames.detail[..., b])
        rows += frames.differences(a, b, shared)
        if lag in SHIFT_LAGS:
            rows += frames.shift(a, b)
        if lag in FLOW_LAGS:
            rows += frames.flow(a, moved(0), b)
        if lag > 1:
            rows += frames.blend(a, moved(0), b, shared)
    return np.stack(rows, 1, dtype=np.float32)
