"""Carry out a recipe."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any

import numpy as np

from seenit import samples
from seenit.arrays import Floats, Pixels
from seenit.edits import sound
from seenit.edits.catalogue import EDITS, apply
from seenit.edits.kit import Kit, centred, filled, fitted
from seenit.edits.overlay import written
from seenit.edits.saving import write_image, write_sound, write_video
from seenit.edits.video import shown_at
from seenit.errors import UnreadableError
from seenit.evaluation.building.recipes import Piece, Recipe
from seenit.evaluation.building.survey import is_flat
from seenit.media.base import SOUND_RATE, Sound
from seenit.media.opening import open_media
from seenit.workers import report

LEADER_SCENE = 4242
BACKDROP_SIDE = 480
SEEDS_TO_TRY = 8


def render(recipe: Recipe) -> None:
    """The file appears whole or not at all, so a build that was stopped can go on."""
    unfinished = recipe.path.parent.parent / "unfinished" / recipe.path.name
    if recipe.path.suffix == ".jpg":
        write_image(unfinished, next(_edited(recipe)), recipe.quality)
    elif recipe.path.suffix == ".wav":
        edited = sound.apply(recipe.edits, _heard(recipe.pieces[0]), SOUND_RATE, recipe.seed)
        write_sound(unfinished, edited, SOUND_RATE)
    else:
        write_video(unfinished, _edited(recipe), recipe.rate, recipe.crf, "superfast")
    unfinished.replace(recipe.path)


class _HeardEnoughError(Exception):
    pass


def _heard(piece: Piece) -> Floats:
    end = piece.start + piece.seconds * piece.speed
    parts = []

    def keep(part: Sound) -> None:
        report(0)
        if part.track == 0 and part.time > end:
            raise _HeardEnoughError
        first, last = (
            max(0, round((time - part.time) * SOUND_RATE)) for time in (piece.start, end)
        )
        if part.track == 0:
            parts.append(part.samples[first:last].copy())

    assert piece.path
    with open_media(piece.path) as media, suppress(_HeardEnoughError):
        deque(media.samples(1, 1, on_sound=keep), 0)
    return np.concatenate(parts)


def _leader(seconds: float) -> Iterator[tuple[float, Pixels]]:
    """A channel's animated title."""
    for number, frame in enumerate(samples.take(LEADER_SCENE, 0, seconds, 640, 360)):
        title = written(frame, Kit(Random(LEADER_SCENE), ()), 0.1, 0.4, 0.2, (255, 255, 255))
        yield number / samples.RATE, title


def _frames(piece: Piece, side: int, rate: int) -> Iterator[Pixels]:
    times = piece.start + np.arange(max(1, round(piece.seconds * rate))) / rate * piece.speed
    if piece.path is None:
        yield from shown_at(_leader(piece.seconds), times)
        return
    with open_media(piece.path) as media:
        decoded = media.frames(piece.start, times[-1] + 1e-3, side)
        shown = shown_at(((frame.time, frame.pixels) for frame in decoded), times)
        if (first := next(shown, None)) is None:
            raise UnreadableError(f"{piece.path} has no picture at {piece.start:.1f} s")
        yield first
        yield from shown


class _Backdrops(Sequence[Pixels]):
    """Other footage at the current frame. Most edits want none, so each is read on demand."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._read: dict[int, list[Pixels]] = {}
        self.frame = 0

    def __len__(self) -> int:
        return len(self._recipe.backdrops) or 1

    def __getitem__(self, index: Any) -> Any:
        if index not in self._read:
            pieces, rate = self._recipe.backdrops, self._recipe.rate
            self._read[index] = (
                list(_frames(pieces[index], BACKDROP_SIDE, rate))
                if pieces
                else [samples.picture(self._recipe.seed)]
            )
        frames = self._read[index]
        # Back and forth, since a jump would be a cut that real footage doesn't have.
        place = self.frame % (2 * len(frames))
        return frames[min(place, 2 * len(frames) - 1 - place)]


def _edited(recipe: Recipe) -> Iterator[Pixels]:
    names, backdrops = [name for name in recipe.edits if name in EDITS], _Backdrops(recipe)
    # The longest piece sets the shape, and the others are fitted into it as an editor would.
    main = max((piece for piece in recipe.pieces if piece.path), key=lambda piece: piece.seconds)
    model = next(
        _frames(Piece(main.path, main.start + main.seconds * main.speed / 2), recipe.side, 1)
    )
    height, width = model.shape[:2]
    # A crop may land on bare sky, and nobody could judge that copy.
    seeds = range(recipe.seed, recipe.seed + SEEDS_TO_TRY)
    seed = next((s for s in seeds if not is_flat(apply(names, model, s, backdrops))), recipe.seed)
    pieces = (_frames(piece, recipe.side, recipe.rate) for piece in recipe.pieces)
    for number, frame in enumerate(chain.from_iterable(pieces) if main.seconds else [model]):
        report(0)
        if frame.shape != model.shape:
            frame = centred(filled(width, height, (0, 0, 0)), fitted(frame, width, height))
        backdrops.frame = number
        yield apply(names, frame, seed, backdrops, number / recipe.rate)
