"""From files to the pictures that become classes, without holding the others in memory."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seenit.arrays import Ints, Pixels
from seenit.errors import SeenitError
from seenit.training.backbones import Backbone, embed, load_backbone
from seenit.training.pictures import load_pictures, reading_side
from seenit.training.recipes import QUIET, Watch
from seenit.training.runs import best_device
from seenit.training.vit.recipe import Recipe
from seenit.training.vit.sampling import balanced, cluster

PICTURES_IN_MEMORY = 256
Place = tuple[int, int]
"""A file's number, and a picture's number within that file."""


def _pictures_of(file: Path, size: int, watch: Watch = QUIET) -> list[Pixels]:
    return load_pictures([file], reading_side(size), watch).pixels


def _stream(
    files: Sequence[Path], size: int, stage: str, watch: Watch
) -> Iterator[tuple[Place, Pixels]]:
    found = 0
    for number, file in enumerate(watch.each(stage, files)):
        for within, picture in enumerate(_pictures_of(file, size, watch)):
            found += 1
            yield (number, within), picture
    if found < 2:
        raise SeenitError("training needs at least two pictures")


def embed_files(
    backbone: Backbone, files: Sequence[Path], stage: str, watch: Watch = QUIET
) -> tuple[list[Place], Tensor]:
    places: list[Place] = []
    parts, stream = [], _stream(files, backbone.size, stage, watch)
    while chunk := list(islice(stream, PICTURES_IN_MEMORY)):
        places += [place for place, _ in chunk]
        parts.append(embed(backbone, [picture for _, picture in chunk], backbone.size))
    return places, torch.cat(parts)


def choose(files: Sequence[Path], recipe: Recipe, watch: Watch = QUIET) -> Ints:
    """[pictures, 3]: each chosen picture's place and its cluster."""
    if recipe.clustering:
        backbone = load_backbone(recipe.cluster_backbone, recipe.size).to(best_device())
        places, embeddings = embed_files(backbone, files, "clustering", watch)
        labels = cluster(embeddings.numpy(), recipe.clusters, recipe.seed)
    else:
        places = [place for place, _ in _stream(files, recipe.size, "counting", watch)]
        labels = np.zeros(len(places), int)
    return np.column_stack([places, labels])[balanced(labels, recipe.pictures, recipe.seed)]


def load_chosen(
    files: Sequence[Path], chosen: Ints, size: int, watch: Watch = QUIET
) -> list[Pixels]:
    pictures = []
    for number, rows in groupby(watch.each("reading", chosen.tolist()), lambda row: row[0]):
        within = _pictures_of(files[number], size)
        pictures += [within[row[1]] for row in rows]
    return pictures
