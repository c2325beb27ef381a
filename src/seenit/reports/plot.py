"""The similarity matrix as a picture, with time axes and thumbnails."""

import io
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from seenit.arrays import Floats, Ints, Pixels
from seenit.fingerprint import Similarity
from seenit.reports.words import clock
from seenit.types import Segment

TICKS = 8
CELL = 88
SIDE = TICKS * CELL
MARGIN = CELL + 64
INK = (40, 44, 52)


def tick_times(duration: float) -> list[float]:
    """The moments that an axis labels and shows."""
    return [duration * (tick + 0.5) / TICKS for tick in range(TICKS)]


def heat(values: Floats) -> Pixels:
    levels = (values.clip(0, 1) * 255).astype(np.uint8)
    return np.asarray(
        cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)
    )


def _cells(times: Floats, duration: float) -> Ints:
    """The cell under each pixel of an axis; -1 in a flat stretch, which has none."""
    moments = (np.arange(SIDE) + 0.5) / SIDE * duration
    cells: Ints = np.searchsorted(times, moments, "right") - 1
    if not len(times):
        return cells
    longest = max(1.5, 2 * float(np.median(np.diff(times, append=times[-1]))))
    return np.where(moments - times[cells] > longest, -1, cells)


def plot_matrix(
    matrix: Similarity,
    durations: tuple[float, float],
    thumbnails: tuple[Mapping[float, bytes], Mapping[float, bytes]],
    segments: Sequence[Segment] = (),
    legend: str = "query across,\nreference down",
) -> Image.Image:
    """The query runs across and the reference down. Thumbnails are JPEGs by `tick_times`."""
    rows, columns = _cells(matrix.ref_times, durations[1]), _cells(matrix.query_times, durations[0])
    page = Image.new("RGB", (MARGIN + SIDE + 16, MARGIN + SIDE + 16), "white")
    field = np.pad(matrix.values.T, (0, 1))[rows][:, columns]
    page.paste(Image.fromarray(heat(field)), (MARGIN, MARGIN))
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(15)
    for axis, order in enumerate([1, -1]):
        for tick, time in enumerate(tick_times(durations[axis])):
            middle = MARGIN + tick * CELL + CELL // 2
            x, y = (middle, MARGIN - 14 - 14 * axis)[::order]
            pen.text((x, y), clock(time), INK, font, "mm")
            if jpeg := thumbnails[axis].get(time):
                small = ImageOps.contain(Image.open(io.BytesIO(jpeg)), (CELL - 4, CELL - 4))
                x, y = (middle, MARGIN - 28 - 28 * axis - small.size[1 - axis] // 2)[::order]
                page.paste(small, (x - small.width // 2, y - small.height // 2))
    pen.text((12, MARGIN - 56), legend, INK, font)
    for segment in segments:
        left, right, top, bottom = (
            MARGIN + SIDE * (time / duration if duration else end)
            for span, duration in zip(
                (segment.query_span, segment.ref_span), durations, strict=True
            )
            for end, time in enumerate((span.start, span.end))
        )
        pen.rectangle((left, top, right, bottom), outline=(90, 220, 255), width=2)
    return page
