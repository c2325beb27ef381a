"""Compare ways to train the descriptor, in short runs of equal length.

    python benchmarks/descriptor_variants.py MEDIA build/training-media [VARIANT ...]

Each row changes one thing in the shipped recipe. It is scored by whole-frame uAP on pictures of
the `dev` set that no run may train on. The second folder is training_media.py's.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from accuracy import chosen
from torch import Tensor
from torch.nn import functional

from seenit.arrays import Pixels
from seenit.edits import catalogue
from seenit.edits.shape import cropped
from seenit.evaluation.metrics import curve
from seenit.training.backbones import embed, load_backbone
from seenit.training.descriptor.loss import TEMPERATURE
from seenit.training.descriptor.network import DIMENSIONS, Descriptor
from seenit.training.descriptor.recipe import Recipe
from seenit.training.descriptor.train import Loss, train
from seenit.training.export import NEAREST, describe_background
from seenit.training.pictures import Pictures, load_pictures, reading_side
from seenit.training.sources import training_files

SIZE = Recipe().size
QUERIES = {"hard": 1200, "held_out": 300}
CHANGES = {
    "shipped": {},
    "another_seed": {"seed": 1},
    "no_effects": {"effects": 0.0},
    "no_moments": {"moments": False},
    "no_averaging": {"averaging": 0.0},
    "larger_trunk": {"trunk": "mobilenetv3_large_100.ra_in1k"},
    "fewer_pictures": {},
    "instances": {},
    "distilled": {},
}


@dataclass(frozen=True)
class Exam:
    references: list[Pixels]
    queries: dict[str, list[Pixels]]
    origins: dict[str, list[int]]
    """Past the references, the origin of a query is a picture that isn't registered."""


def set_exam(media: Path) -> Exam:
    trained = set(training_files([], media / "manifest.csv"))
    # One file of each scene, so that no reference is a lookalike or a copy of another.
    units = {label.scene or label.group: path for path, label in chosen(media, "dev").items()}
    unseen = load_pictures([path for path in units.values() if path not in trained], 384)
    dice, pictures = Random(0), list(dict(zip(unseen.sources, unseen.pixels, strict=True)).values())
    dice.shuffle(pictures)
    fifth = len(pictures) // 5
    others, pictures = pictures[:fifth], pictures[fifth:]

    def query(tier: str, origin: int) -> Pixels:
        names = [dice.choice(list(catalogue.HELD_OUT))]
        if tier == "hard":
            names = catalogue.draw(dice.choice(["hard", "harder", "hardest"]), dice)
        return catalogue.apply(names, pictures[origin], dice.getrandbits(32), others)

    origins = {tier: [n % len(pictures) for n in range(count)] for tier, count in QUERIES.items()}
    queries = {tier: [query(tier, origin) for origin in origins[tier]] for tier in QUERIES}
    return Exam(pictures[:-fifth], queries, origins)


def marks(exam: Exam, describe: Callable[[list[Pixels]], Tensor], background: Tensor) -> str:
    """`describe` gives [pictures, regions, d], the whole picture first. The best region counts."""
    references, row = describe(exam.references)[:, 0], []
    for tier, queries in exam.queries.items():
        vectors = describe(queries)
        bias = (vectors @ background.T).topk(NEAREST).values.mean(2, keepdim=True)
        is_true = np.equal.outer(exam.origins[tier], range(len(references)))
        plain, normalised = (
            curve((vectors @ references.T - less).amax(1), is_true).average_precision
            for less in (0, bias)
        )
        row.append(f"{tier} {plain:.3f}, less bias {normalised:.3f}")
    return "  ".join(row)


def regions(network: Descriptor, pictures: list[Pixels]) -> Tensor:
    """The whole, and the corners and centre pooled from the same feature map."""
    maps: list[Tensor] = []
    with network.trunk.register_forward_hook(lambda _, __, output: maps.append(output[0])):
        whole = embed(network, pictures, SIZE)
    cubes = functional.avg_pool2d(torch.cat(maps).clamp(min=1e-4) ** 3, 3, 1).flatten(2)[..., ::2]
    with torch.no_grad():
        parts = [network.project(network.standardise(one ** (1 / 3))) for one in cubes.unbind(2)]
    return functional.normalize(torch.stack([whole, *parts], 1), dim=2)


def instance_loss(pictures: Pictures) -> Loss:
    """Tell each copy's picture among all of them, from a bank of their latest vectors."""
    bank = torch.zeros(len(pictures.pixels), DIMENSIONS)

    def loss(vectors: Tensor, rows: list[int]) -> Tensor:
        bank[rows] = vectors[: len(rows)].detach().cpu()
        copies = vectors[len(rows) :].cpu()
        wanted = torch.tensor(rows).repeat(len(copies) // len(rows))
        return functional.cross_entropy(copies @ bank.T / TEMPERATURE, wanted) / 2

    return loss


def distilling_loss(pictures: Pictures) -> Loss:
    """Rank the batch's other pictures as DINOv2-small does."""
    middles = [cropped(picture, 0.85, 0.85) for picture in pictures.pixels]
    teacher = functional.normalize(embed(load_backbone("facebook/dinov2-small"), middles, 98))

    def loss(vectors: Tensor, rows: list[int]) -> Tensor:
        count = len(rows)
        wanted = (teacher[rows] @ teacher[rows].T / 0.15).softmax(1).to(vectors.device)
        logits = vectors[count:] @ vectors[:count].T / TEMPERATURE
        return functional.cross_entropy(logits, wanted.repeat(len(logits) // count, 1)) / 2

    return loss


def compare(name: str, recipe: Recipe, pictures: Pictures, exam: Exam) -> None:
    losses = {"instances": instance_loss, "distilled": distilling_loss}
    also, start = losses[name](pictures) if name in losses else None, time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        network = train(pictures, recipe, Path(folder, "checkpoint"), lambda *_: None, also)
    seconds = time.process_time() - start
    background = describe_background(network, pictures, SIZE)
    row = marks(exam, lambda some: embed(network, some, SIZE)[:, None], background)
    print(f"{name:16}{row}  {seconds:.0f} CPU s", flush=True)
    if name == "shipped":
        print(f"{'with regions':16}{marks(exam, lambda some: regions(network, some), background)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path)
    parser.add_argument("extra", type=Path)
    parser.add_argument("variants", nargs="*", default=list(CHANGES))
    parser.add_argument("--steps", type=int, default=120)
    args = parser.parse_args()
    files = training_files([], args.media / "manifest.csv")
    pictures = load_pictures(files + training_files([args.extra]), reading_side(SIZE))
    own = sum(source < len(files) for source in pictures.sources)
    fewer = Pictures(pictures.pixels[:own], pictures.sources[:own])
    exam = set_exam(args.media.resolve())
    for name in args.variants:
        # An average over a hundred steps would never catch up in a run this short.
        recipe = replace(Recipe(steps=args.steps, averaging=0.9), **CHANGES[name])
        compare(name, recipe, fewer if name == "fewer_pictures" else pictures, exam)


if __name__ == "__main__":
    main()
