"""A contact sheet: one captioned picture of each shot."""

import io
import math
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont, ImageOps

from seenit.boundaries.results import Shots
from seenit.reports.shots import timestamp

COLUMNS = 6
MOST_ROWS = 150
"""More shots than fit in these make the sheet wider, since image formats limit its height."""
CELL, GAP, CAPTION = 240, 8, 22
PAPER, INK = (24, 26, 31), (225, 228, 235)


def moments(result: Shots) -> list[float]:
    """The middle of the part of each shot that no transition touches."""
    ends = [*(shot.transition_start for shot in result.shots[1:]), result.shots[-1].end]
    # The sound may go on after the last picture.
    ends[-1] = min(ends[-1], result.shots[-1].end_frame / result.frame_rate)
    return [(shot.transition_end + end) / 2 for shot, end in zip(result.shots, ends, strict=True)]


def contact_sheet(result: Shots, jpegs: Mapping[float, bytes]) -> Image.Image:
    """`jpegs` are by `moments`. A shot without one keeps its place and its caption."""
    count, font = len(result.shots), ImageFont.load_default(13)
    columns = max(min(count, COLUMNS), math.ceil(count / MOST_ROWS))
    height = max((Image.open(io.BytesIO(jpeg)).height for jpeg in jpegs.values()), default=0)
    across, down = CELL + GAP, height + CAPTION + GAP
    size = GAP + columns * across, GAP + math.ceil(count / columns) * down
    pen = ImageDraw.Draw(sheet := Image.new("RGB", size, PAPER))
    for index, (shot, moment) in enumerate(zip(result.shots, moments(result), strict=True)):
        left, top = GAP + index % columns * across, GAP + index // columns * down
        if jpeg := jpegs.get(moment):
            picture = Image.open(io.BytesIO(jpeg))
            sheet.paste(ImageOps.pad(picture, (CELL, height), color=PAPER), (left, top))
        when = timestamp(shot.start).removeprefix("00:")
        words = f"{index + 1}   {when}   {shot.end - shot.start:.1f} s   {shot.transition or ''}"
        pen.text((left, top + height + 4), words, INK, font)
    return sheet
