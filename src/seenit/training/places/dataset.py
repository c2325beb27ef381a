"""Folders of categories, split for training, validation and testing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from seenit.errors import SeenitError
from seenit.media.formats import has_media_name
from seenit.training.places.categories import category, merged
from seenit.training.places.recipe import Recipe
from seenit.training.recipes import Watch
from seenit.training.sources import training_files

TRAINING_FOLDERS = "train", "data_256", "data_256_standard", "data_large", "data_large_standard"
PHOTO_SHARES, GENERATED_SHARES = (50 / 630, 80 / 630), (10 / 70, 20 / 70)
"""For validation and for the test."""

Labelled = list[tuple[Path, int]]


@dataclass(frozen=True)
class Dataset:
    places: list[str]
    training: Labelled
    validation: Labelled
    test: Labelled


def _by_place(folder: Path, place_of: Callable[[str], str]) -> dict[str, list[Path]]:
    if not folder.is_dir():
        raise SeenitError(f"{folder} is not a folder")
    files = defaultdict(list)
    for file in training_files([folder]) if any(folder.iterdir()) else []:
        if file.parent != folder and has_media_name(file):
            files[place_of(file.parent.relative_to(folder).as_posix())].append(file)
    return files


def _split(files: list[Path], most: int, shares: Sequence[float], dice: Random) -> list[list[Path]]:
    """Training, validation and test. Of three images or more, each part with a share gets one."""
    chosen = dice.sample(files, min(most, len(files)))
    first, second = (max(len(chosen) > 2 and s > 0, int(len(chosen) * s + 1e-6)) for s in shares)
    return [chosen[first + second :], chosen[:first], chosen[first : first + second]]


def load_dataset(
    folder: Path, extras: Sequence[Path], merges: dict[str, str], recipe: Recipe, watch: Watch
) -> Dataset:
    """`extras` hold cartoons and renders by category. A `val` folder of categories is used."""

    def place_of(name: str) -> str:
        return merged(category(name), merges, recipe.merge)

    root = next((folder / name for name in TRAINING_FOLDERS if (folder / name).is_dir()), folder)
    photos = _by_place(root, place_of)
    if len(photos) < 2:
        raise SeenitError(f"{root} needs a folder of images for each of at least two places")
    given = (
        _by_place(folder / "val", place_of) if root != folder and (folder / "val").is_dir() else {}
    )
    generated: dict[str, list[Path]] = defaultdict(list)
    for extra in extras:
        if not (found := _by_place(extra, place_of)):
            raise SeenitError(f"{extra} needs a folder of images for each category")
        for place, files in found.items():
            generated[place] += files
    if unknown := sorted({*given, *generated} - photos.keys()):
        watch.note(f"left out, as {root} has no such category: {', '.join(unknown)}")

    dataset, dice = Dataset(sorted(photos), [], [], []), Random(recipe.seed)
    for label, place in enumerate(dataset.places):
        shares = (0, PHOTO_SHARES[1]) if place in given else PHOTO_SHARES
        parts = zip(
            (dataset.training, dataset.validation, dataset.test),
            _split(photos[place], recipe.photos, shares, dice),
            _split(generated[place], recipe.generated, GENERATED_SHARES, dice),
            ([], given.get(place, []), []),
            strict=True,
        )
        for part, *groups in parts:
            part.extend((file, label) for files in groups for file in files)
    return dataset
