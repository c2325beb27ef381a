"""Which parts of a frame to describe.

One hit is enough to find a copy, because verification traces the rest by its pixels. So a video
spreads its extra views over its frames, and only a still, which has one chance, gets them all.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from seenit.arrays import Pixels
from seenit.picture.panels import find_panels
from seenit.picture.plainness import content
from seenit.pixels import cut, to_grey, within
from seenit.types import WHOLE, Region

T = TypeVar("T")


class View(NamedTuple):
    region: Region
    turns: int = 0


ChooseViews = Callable[[Pixels, int, float], list[View]]
"""From a small frame, its number among the samples, and the file's duration."""

CENTRE: Region = (0.2, 0.2, 0.8, 0.8)
CORNERS: list[Region] = [(x, y, x + 0.55, y + 0.55) for x in (0, 0.45) for y in (0, 0.45)]
GRID = [View(CENTRE), View(WHOLE, 1), View(WHOLE, 3), *map(View, CORNERS), View(WHOLE, 2)]
SHORT_SECONDS = 15
"""A clip this short has few frames to spread views over, and costs little whatever it gets."""
MOST_PANELS = 10


def _in_turn(items: Sequence[T], turn: int, count: int) -> list[T]:
    return [items[(turn * count + step) % len(items)] for step in range(min(count, len(items)))]


def _crops(picture: Pixels) -> list[Region]:
    """What a hard crop keeps: an upright strip of a wide picture, or a band of a tall one."""
    wide = picture.shape[1] >= picture.shape[0]
    middle, first, last = (
        (start, 0, start + 0.4, 1) if wide else (0, start, 1, start + 0.4)
        for start in (0.3, 0.05, 0.55)
    )
    return [middle, first, last, CENTRE]


def _framed(frame: Region, views: list[View]) -> list[View]:
    return [View(frame), *(View(within(frame, view.region), view.turns) for view in views)]


def reference_views(picture: Pixels, number: int, duration: float) -> list[View]:
    frame = content(to_grey(picture))
    crops = _crops(cut(picture, frame))
    if not duration:
        return _framed(frame, [View(crop) for crop in crops + CORNERS])
    # The middle strip is by far the commonest crop, so it has every other turn.
    turns = [crop for other in crops[1:] for crop in (crops[0], other)]
    return _framed(frame, [View(crop) for crop in _in_turn(turns, number // 2, number % 2)])


def query_views(picture: Pixels, number: int, duration: float) -> list[View]:
    frame = content(to_grey(picture))
    inner = cut(picture, frame)
    if not duration:
        return _framed(frame, [*map(View, find_panels(inner, MOST_PANELS)), *GRID])
    short = duration < SHORT_SECONDS
    if number % 2:
        return _framed(frame, _in_turn(GRID, number // 2, 2 if short else 1))
    panels = find_panels(inner, MOST_PANELS)
    chosen = panels[:1] + _in_turn(panels[1:], number // 2, 4 if short else 1)
    return _framed(frame, [View(panel) for panel in chosen])


def steady_views(picture: Pixels, number: int, duration: float) -> list[View]:
    """The same effort on every frame, so that a similarity matrix shows no stripes."""
    frame = content(to_grey(picture))
    return _framed(frame, [*map(View, find_panels(cut(picture, frame), 4))])
