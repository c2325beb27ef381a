"""Material that is in a folder twice, which must never be counted as a false match.

These tests compare pixels and loudness and use none of seenit's matching: a benchmark that seenit
itself had cleaned would hide its mistakes.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import faiss
import numpy as np

from seenit.arrays import Floats, Ints, Mask, Pixels
from seenit.evaluation.building.survey import (
    INTERVAL,
    LEVELS_A_SECOND,
    SIDE,
    THUMB,
    Source,
    thumb_of,
    unit_rows,
)
from seenit.media.opening import open_media
from seenit.workers import report

ALIKE = 0.8
"""The correlation of two thumbnails from which a closer look is worth its cost."""
SAME_IMAGE = 0.96
"""Retouched and resampled images correlate above this, and two photos of one thing seldom do."""
NEARLY_SAME = 0.99
SAME_MOTION = 0.85
SAME_LEVELS = 10
"""Grey levels by which two encodings of one picture differ at most, anywhere in a thumbnail."""
STILL = 1.0
"""The deviation of a change of picture under which it is only noise."""
SAME_LOUDNESS = 0.9
LISTENED = 8 * LEVELS_A_SECOND

MOST_SHARED = 0.4
"""A file with a greater share of itself in another is left out."""
PROBES = 64
SUSPECTS = 3
CLOSE_LOOKS = 8
SKETCH = THUMB // 2


def _spread(rows: Ints, most: int) -> Ints:
    return np.take(rows, np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int))


def _turned(thumbs: Pixels, way: int) -> Pixels:
    """One of the eight flips and quarter turns."""
    return np.rot90(thumbs[..., ::-1] if way % 2 else thumbs, way // 2, (1, 2))


def _sketches(thumbs: Pixels) -> Floats:
    return unit_rows(thumbs.reshape(-1, SKETCH, 2, SKETCH, 2).mean((2, 4)))


def _is_same_picture(picture: Pixels, others: Pixels) -> bool:
    """Up to brightness and contrast. One moved hand is enough to make another picture."""
    differences = np.abs(unit_rows(others) - unit_rows(picture[None])) * THUMB * picture.std()
    return bool(differences.max(1).min() <= SAME_LEVELS)


def _is_same_moment(source: Source, row: int, other: Source, other_row: int) -> bool:
    picture = source.thumbs[row]
    if _is_same_picture(picture, other.thumbs[other_row, None]):
        return True
    correlation = unit_rows(picture[None])[0] @ unit_rows(other.thumbs[other_row, None])[0]
    if source.kind == "image" and correlation >= SAME_IMAGE:
        return True
    if other.kind == "image":
        return False
    # Two copies are seldom sampled at the same frames, so look at every frame nearby.
    beside = row + 1 if row + 1 < len(source.times) else max(0, row - 1)
    moment, step = other.times[other_row], source.times[beside] - source.times[row]
    first, last = moment - INTERVAL + min(0, step), moment + INTERVAL + max(0, step)
    with open_media(other.path) as media:
        frames = list(media.frames(max(0, first), min(last, other.duration), SIDE))
    if not frames:
        return False
    times = np.array([frame.time for frame in frames])
    thumbs = np.array([thumb_of(frame.pixels) for frame in frames])
    change = source.thumbs[beside].astype(np.float32) - picture
    changes = thumbs[np.abs(times[:, None] + step - times).argmin(1)].astype(np.float32) - thumbs
    motion = (unit_rows(changes) @ unit_rows(change[None])[0]).max()
    return _is_same_picture(picture, thumbs) or (change.std() > STILL and motion > SAME_MOTION)


def shared_moments(source: Source, rows: Mask, other: Source, others: Mask) -> tuple[Ints, Ints]:
    """Those of some samples of `source` that are among some of `other`'s, and which they are."""
    mine, theirs = np.flatnonzero(rows & source.lively), np.flatnonzero(others)
    if not len(mine) or not len(theirs):
        return mine[:0], theirs[:0]
    sketches = _sketches(source.thumbs[mine]), _sketches(other.thumbs[theirs])
    alike, nearest = faiss.knn(*sketches, 1, faiss.METRIC_INNER_PRODUCT)
    mine, theirs = mine[alike[:, 0] >= ALIKE], theirs[nearest[alike >= ALIKE]]
    if not len(mine):
        return mine, theirs
    looks = _spread(np.arange(len(mine)), CLOSE_LOOKS)
    proven = [_is_same_moment(source, mine[look], other, theirs[look]) for look in looks]
    # What lies between two looks is shared if either is: a doubtful moment is better left out.
    is_shared = np.interp(np.arange(len(mine)), looks, proven) > 0
    is_shared |= [
        _is_same_picture(source.thumbs[row], other.thumbs[other_row, None])
        for row, other_row in zip(mine, theirs, strict=True)
    ]
    # Where some moments are proven, near twins of the rest differ by a clock or a logo at most.
    if is_shared.any():
        is_shared |= alike[alike >= ALIKE] >= NEARLY_SAME
    return mine[is_shared], theirs[is_shared]


class _Kept:
    """Files that are distinct from each other."""

    def __init__(self) -> None:
        self.sources: list[Source] = []
        self._owners: list[int] = []
        self._swings: list[Floats] = []
        self._index = faiss.IndexFlatIP(SKETCH * SKETCH)

    def add(self, source: Source) -> None:
        if source.kind != "sound":
            self._index.add(_sketches(source.thumbs[source.lively]))
            self._owners += [len(self.sources)] * int(source.lively.sum())
        if len(source.levels):
            self._swings.append(_swings(source.levels))
        self.sources.append(source)

    def suspects(self, source: Source) -> list[tuple[Source, int]]:
        """The files most like this one, each with the way to turn this one to match it."""
        probes = source.thumbs[_spread(np.flatnonzero(source.lively), PROBES)]
        turned = np.concatenate([_turned(probes, way) for way in range(8)])
        alike, rows = self._index.search(_sketches(turned), SUSPECTS)
        ways: dict[int, int] = {}
        for place in np.argsort(-alike, None)[: np.sum(alike >= ALIKE)]:
            ways.setdefault(self._owners[rows.flat[place]], place // SUSPECTS // len(probes))
        return [(self.sources[owner], way) for owner, way in ways.items()][:SUSPECTS]

    def shows(self, source: Source) -> bool:
        """Whether much of a file is here already. If a little is, that is marked on both."""
        marks = []
        for other, way in self.suspects(source):
            turned = replace(source, thumbs=_turned(source.thumbs, way))
            mine, theirs = shared_moments(turned, source.lively, other, other.lively)
            source.mark_shared(mine)
            marks.append((other, theirs))
        if source.shared.sum() > source.lively.sum() * MOST_SHARED:
            return True
        for other, theirs in marks:
            other.mark_shared(theirs)
        return False

    def plays(self, source: Source) -> bool:
        """Whether the loudness of a sound file's middle rises and falls like a kept file's."""
        swings = _swings(source.levels)
        middle = swings[max(0, (len(swings) - LISTENED) // 2) :][:LISTENED]
        return any(_best_correlation(middle, other) >= SAME_LOUDNESS for other in self._swings)


def _swings(levels: Floats) -> Floats:
    """Loudness without its slow swells, which unrelated music has in common."""
    column = levels[:, None]
    swings: Floats = cv2.blur(column, (1, 3)) - cv2.blur(column, (1, LEVELS_A_SECOND + 1))
    return swings.ravel()


def _best_correlation(part: Floats, whole: Floats) -> float:
    if len(whole) < len(part):
        return 0.0
    energies = np.correlate(whole**2, np.ones(len(part))) * (part @ part)
    return float((np.correlate(whole, part) / np.sqrt(energies + 1e-3)).max())


def distinct(sources: Sequence[Source]) -> list[Source]:
    """The files that show something, without those that repeat a longer one."""
    kept = _Kept()
    for done, source in enumerate(sorted(sources, key=lambda s: (s.kind != "video", -s.duration))):
        report(done / len(sources))
        is_twin = kept.plays if source.kind == "sound" else kept.shows
        if source.lively.any() and not is_twin(source):
            kept.add(source)
    return kept.sources
