"""Recordings cut together from a folder of real footage, with the truth about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageOps

from rows._media import _listed
from seenit.arrays import Pixels
from seenit.edits.saving import write_video
from seenit.edits.video import shown_at
from seenit.media.opening import open_media
from seenit.types import Span

SIZE, RATE = (320, 180), 12.5
LARGEST_SOURCE = 640
SHORTEST_SPOT, LONGEST_SPOT = 5.2, 25.0
SHORTEST_PROGRAMME = 40.0
SPOTS = 24


@dataclass(frozen=True)
class Piece:
    """A stretch of a file, or black."""

    path: Path | None
    start: float
    seconds: float
    name: str = ""
    gain: float = 1.0
    logo: bool = False

    @property
    def frames(self) -> int:
        return int(self.seconds * RATE)


def productions(media: Path, tuning: bool) -> dict[str, list[Piece]]:
    """The longest file of each work, gathered by scene: the takes or episodes of one production."""
    works: dict[str, tuple[str, Piece]] = {}
    for row in _listed(media):
        if row["kind"] == "video" and (row["may_train"] == "1") == tuning:
            with open_media(path := media / row["path"]) as opened:
                piece = Piece(path, 0, opened.duration, row["group"])
                larger = max(opened.width, opened.height) > LARGEST_SOURCE
            known = works.get(piece.name)
            if not larger and (not known or piece.seconds > known[1].seconds):
                works[piece.name] = row.get("scene") or piece.name, piece
    gathered: dict[str, list[Piece]] = {}
    for scene, piece in works.values():
        gathered.setdefault(scene, []).append(piece)
    return gathered


def seconds_of(pieces: Sequence[Piece]) -> float:
    return sum(piece.frames for piece in pieces) / RATE


def _frames(piece: Piece) -> Iterator[Pixels]:
    if piece.path is None:
        yield from np.zeros((piece.frames, *SIZE[::-1], 3), np.uint8)
        return
    with open_media(piece.path) as media:
        side = round(max(SIZE) * max(1, media.height / media.width))
        decoded = media.frames(piece.start, piece.start + piece.seconds, side)
        times = piece.start + np.arange(piece.frames) / RATE
        for pixels in shown_at(((frame.time, frame.pixels) for frame in decoded), times):
            # Filling the frame leaves no bars to tell the sources apart by.
            filled = ImageOps.fit(Image.fromarray(pixels), SIZE, Image.Resampling.BILINEAR)
            picture = cv2.convertScaleAbs(np.asarray(filled), alpha=piece.gain)
            if piece.logo:
                cv2.putText(picture, "TV2", (262, 28), cv2.FONT_HERSHEY_DUPLEX, 0.7, (255,) * 3, 2)
            yield picture


def render(path: Path, pieces: Sequence[Piece], preset: str) -> list[tuple[str, Span]]:
    """Write the recording, unless it is there already. Gives each piece's name and place."""
    if not path.exists():
        draft = path.with_stem("draft")
        write_video(
            draft, (frame for piece in pieces for frame in _frames(piece)), RATE, 28, preset
        )
        draft.replace(path)
    edges = np.cumsum([0, *(piece.frames for piece in pieces)]) / RATE
    return [(piece.name, Span(*span)) for piece, span in zip(pieces, pairwise(edges), strict=True)]


def _airings(spots: list[Piece], dice: Random) -> list[Piece]:
    """Two to four of each, in an order in which no two are always neighbours."""
    airings = [
        # Another phase gives other frames, as a conversion of the frame rate does.
        replace(spot, start=dice.uniform(0, 0.08), gain=dice.uniform(0.9, 1.1))
        for spot in spots
        for _ in range(dice.randint(2, 4))
    ]
    while True:
        dice.shuffle(airings)
        names = [airing.name for airing in airings]
        pairs = list(pairwise(names))
        if all(pairs.count(pair) < max(map(names.count, pair)) for pair in pairs):
            return airings


def with_spots(sources: dict[str, list[Piece]], dice: Random) -> list[list[Piece]]:
    """Two recordings of programmes with breaks in them. The second channel has a logo.

    The programmes include fixed cameras and returning speakers, which come back after each break.
    """
    single = [piece for pieces in sources.values() for piece in pieces]
    fit = [piece for piece in single if SHORTEST_SPOT <= piece.seconds <= LONGEST_SPOT]
    spots = dice.sample(fit, min(SPOTS, len(fit)))
    parts = [
        replace(piece, start=start, seconds=min(30, piece.seconds - start), name="")
        for piece in single
        if piece.seconds > SHORTEST_PROGRAMME
        for start in range(0, min(int(piece.seconds) - 5, 150), 30)
    ]
    airings = _airings([replace(spot, seconds=spot.seconds - 0.1) for spot in spots], dice)
    pieces: list[Piece] = []
    for number, part in enumerate(parts):
        pieces.append(part)
        first, last = (len(airings) * each // len(parts) for each in (number, number + 1))
        for airing in airings[first:last]:
            pieces += [airing, Piece(None, 0, dice.choice([0, 0, 0.25, 0.8]))]
    half = len(pieces) // 2
    return [pieces[:half], [replace(piece, logo=piece.path is not None) for piece in pieces[half:]]]


def schedule(sources: dict[str, list[Piece]]) -> dict[str, list[Piece]]:
    """The productions that are long enough to be programmes."""
    return {name: each for name, each in sources.items() if seconds_of(each) >= SHORTEST_PROGRAMME}
