"""The region features of files and of edited copies of them, cached on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn

from seenit.arrays import Floats, Pixels
from seenit.edits import catalogue
from seenit.errors import SeenitError
from seenit.evaluation.caching import cached, digest
from seenit.media.opening import open_media
from seenit.training.backbones import embed
from seenit.training.pictures import reading_side, skipping
from seenit.training.recipes import QUIET, Watch
from seenit.training.region.features import Regions
from seenit.training.region.recipe import Recipe
from seenit.training.runs import best_device, replacing
from seenit.training.whitening import UnitLength, Whiten

FRAMES_AN_EDIT = 16
"""A copy's edit changes this often, so that a long video teaches many edits."""
TIERS = "moderate", "hard", "hard", "harder", "harder", "hardest"
SAMPLES_A_DIMENSION = 8
"""Frames that the whitening is fitted to. Each has nine regions."""
BACKGROUNDS = 64
FILES_IN_MEMORY = 1024


def _moments(path: Path, recipe: Recipe) -> Iterator[list[Pixels]]:
    """A frame for each interval, and one from half an interval later where there is one."""
    with open_media(path) as media:
        frames = media.samples(reading_side(recipe.size), recipe.interval / 2)
        for _ in range(recipe.frames_a_file):
            if not (moment := [frame.pixels for frame in islice(frames, 2)]):
                break
            yield moment


def sample_frames(files: Sequence[Path], count: int, recipe: Recipe) -> list[tuple[Path, Pixels]]:
    """About `count` frames, from as many different files as possible."""
    found: list[tuple[Path, Pixels]] = []
    for path in Random(0).sample(files, len(files)):
        if len(found) < count:
            with skipping(path, QUIET):
                moments = islice(_moments(path, recipe), 1 + count // len(files))
                found += [(path, moment[0]) for moment in moments]
    if not found:
        raise SeenitError("none of these files is a video or an image that can be read")
    return found


def fit_describer(
    files: Sequence[Path], recipe: Recipe, folder: Path, watch: Watch = QUIET
) -> nn.Module:
    """uint8 [n, size, size, 3] -> unit vectors [n, 9, dimensions]. The PCA is kept in `folder`."""
    regions, kept = Regions(recipe.trunk).to(best_device()), folder / "whitening.pt"
    if not kept.exists():
        watch.advance("whitening", 0)
        frames = sample_frames(files, SAMPLES_A_DIMENSION * recipe.dimensions, recipe)
        samples = embed(regions, [pixels for _, pixels in frames], recipe.size).flatten(0, 1)
        whiten = Whiten.fitted(samples, recipe.dimensions)
        if (spanned := whiten.axes.shape[1]) < recipe.dimensions:
            raise SeenitError(
                f"these frames span only {spanned} dimensions: give more, or lower --dimensions"
            )
        with replacing(kept) as draft:
            torch.save(whiten.state_dict(), draft)
    whiten = Whiten(**torch.load(kept, weights_only=True))
    return nn.Sequential(regions, whiten, UnitLength()).to(best_device())


def cache_name(recipe: Recipe, copies: int, data: str) -> str:
    """Changes with whatever changes the features. The seed and the network's settings don't."""
    settings = recipe.trunk, recipe.size, recipe.dimensions, recipe.interval, recipe.frames_a_file
    return f"features-{digest(*settings, copies, data)}"


@dataclass
class _Extractor:
    files: Sequence[Path]
    describer: nn.Module
    recipe: Recipe
    copies: int

    @cached_property
    def backgrounds(self) -> list[tuple[Path, Pixels]]:
        return sample_frames(self.files, BACKGROUNDS, self.recipe)

    def _copy(
        self, path: Path, run: list[list[Pixels]], version: int, dice: Random
    ) -> list[Pixels]:
        others = [pixels for source, pixels in self.backgrounds if source != path]
        names, seed = catalogue.draw(dice.choice(TIERS), dice), dice.getrandbits(32)
        # Real copies are seldom sampled at the same instants as their original.
        frames = (moment[version % len(moment)] for moment in run)
        return [
            catalogue.apply(names, frame, seed, others or run[0], number * self.recipe.interval)
            for number, frame in enumerate(frames)
        ]

    def __call__(self, path: Path) -> list[Floats]:
        moments, dice, parts = _moments(path, self.recipe), Random(path.name), []
        while run := list(islice(moments, FRAMES_AN_EDIT)):
            frames = [moment[0] for moment in run]
            for version in range(1, self.copies + 1):
                frames += self._copy(path, run, version, dice)
            features = embed(self.describer, frames, self.recipe.size)
            parts.append(torch.unflatten(features, 0, (self.copies + 1, -1)).half().numpy())
        return [np.concatenate(parts, axis=1)] if parts else []


class Footage:
    """`footage[n]` is file n as float16 [versions, frames, 9, dimensions]; version 0 is unedited.

    Files without pictures are left out of `files`.
    """

    def __init__(
        self,
        files: Sequence[Path],
        describer: nn.Module,
        recipe: Recipe,
        copies: int,
        folder: Path,
        watch: Watch = QUIET,
    ) -> None:
        extract = _Extractor(files, describer, recipe, copies)
        self._load = lru_cache(FILES_IN_MEMORY)(
            lambda path: cached(folder, path, partial(extract, path))
        )
        self.files: list[Path] = []
        self.lengths: list[int] = []
        self.versions = copies + 1
        for path in watch.each("describing", files):
            with skipping(path, watch):
                if arrays := self._load(path):
                    self.files.append(path)
                    self.lengths.append(arrays[0].shape[1])

    def __getitem__(self, source: int) -> Floats:
        return self._load(self.files[source])[0]

    def __len__(self) -> int:
        return len(self.files)
