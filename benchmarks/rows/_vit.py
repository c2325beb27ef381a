"""The ViT paper's experiment at a size that one core can train: what its three rows share."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from rows._media import split
from seenit.edits import catalogue
from seenit.evaluation.metrics import curve
from seenit.training.backbones import embed, load_backbone
from seenit.training.pictures import load_pictures, reading_side, stacked
from seenit.training.vit.make import post_processing, train
from seenit.training.vit.recipe import Recipe

TINY = "vit_tiny_patch16_224.augreg_in21k_ft_in1k"
RECIPE = Recipe(
    backbone=TINY,
    cluster_backbone=TINY,
    size=96,
    pictures=192,
    augmentations=12,
    epochs=1,
    batch=32,
    imprint=True,
    dimensions=96,
)
POOL, WHITENING, REFERENCES, BACKGROUNDS = 600, 400, 400, 20
SIDE = reading_side(RECIPE.size)


def _some(files: list[Path], count: int) -> list[Path]:
    return Random(0).sample(files, min(count, len(files)))


def _measured_pictures(pool: list[Path], unseen: list[Path], work: Path) -> dict[str, Tensor]:
    """Each reference has one copy, from the four tiers in turn. None serves as a background."""
    kept = work / "vit-pictures.pt"
    if not kept.exists():
        loaded = load_pictures(_some(unseen, REFERENCES + BACKGROUNDS), SIDE).pixels
        others, references = loaded[:BACKGROUNDS], loaded[BACKGROUNDS:]
        dice, tiers = Random(0), cycle(catalogue.TIERS)
        pictures = {
            "whitening": load_pictures(pool[:WHITENING], SIDE).pixels,
            "references": references,
            "queries": [
                catalogue.apply(catalogue.draw(next(tiers), dice), picture, seed, others)
                for seed, picture in enumerate(references)
            ],
        }
        torch.save({k: torch.tensor(stacked(v, RECIPE.size)) for k, v in pictures.items()}, kept)
    return torch.load(kept)


def embeddings(media: Path, work: Path, kind: str) -> dict[str, Tensor]:
    """From the backbone `untrained`, or tuned on a `clustered` or a `random` subset."""
    kept = work / f"vit-{kind}.pt"
    if not kept.exists():
        training, unseen = split(media, "image")
        pool = _some(training, POOL)
        if kind == "untrained":
            backbone = load_backbone(RECIPE.backbone, RECIPE.size)
        else:
            (folder := work / f"vit-{kind}").mkdir(exist_ok=True)
            backbone, _, _ = train(pool, replace(RECIPE, clustering=kind == "clustered"), folder)
        pictures = _measured_pictures(pool, unseen, work)
        torch.save({k: embed(backbone, v.numpy(), RECIPE.size) for k, v in pictures.items()}, kept)
    return torch.load(kept)


def micro_ap(vectors: dict[str, Tensor], recipe: Recipe = RECIPE, unit: bool = True) -> float:
    """Over all pairs by Euclidean distance. `unit` is the last scaling, which an encoder has."""
    process = post_processing(vectors["whitening"], recipe)
    sides = [process(vectors[side]) for side in ("queries", "references")]
    distances = torch.cdist(*(map(torch.nn.functional.normalize, sides) if unit else sides))
    return round(curve(-distances.numpy(), torch.eye(len(distances))).average_precision, 4)
