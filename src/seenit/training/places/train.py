"""Fine-tune a place classifier, score it and export it."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from seenit.arrays import Pixels
from seenit.errors import SeenitError
from seenit.media.opening import open_media
from seenit.training.backbones import load_backbone
from seenit.training.pictures import ROOM_TO_CROP, skipping, stacked
from seenit.training.places.dataset import Dataset, Labelled, load_dataset
from seenit.training.places.export import export_classifier
from seenit.training.places.recipe import Recipe
from seenit.training.recipes import QUIET, Watch
from seenit.training.runs import (
    best_device,
    checkpointed,
    claim_checkpoint,
    descend,
    digest,
    files_digest,
    run_folder,
    steps_left,
)

SMALLEST_CROP = 0.6


def _varied(picture: Pixels, dice: Random) -> Pixels:
    height, width = (math.ceil(n * dice.uniform(SMALLEST_CROP, 1)) for n in picture.shape[:2])
    top, left = dice.randint(0, len(picture) - height), dice.randint(0, picture.shape[1] - width)
    return picture[top : top + height, left : left + width][:, :: dice.choice([1, -1])].copy()


def _batch(
    images: Labelled, size: int, watch: Watch, dice: Random | None = None
) -> tuple[Tensor, Tensor] | None:
    """Read when they are needed: the paper's 200,000 images don't fit in memory."""

    def read(path: Path) -> Pixels | None:
        with skipping(path, watch), open_media(path) as media:
            return next((f.pixels for f in media.samples(round(size * ROOM_TO_CROP), 1)), None)
        return None

    with ThreadPoolExecutor() as threads:
        pictures = threads.map(read, [path for path, _ in images])
    pairs = [(p, label) for p, (_, label) in zip(pictures, images, strict=True) if p is not None]
    if not pairs:
        return None
    pixels = stacked([_varied(picture, dice) if dice else picture for picture, _ in pairs], size)
    labels = torch.tensor([label for _, label in pairs])
    return torch.from_numpy(pixels).to(best_device()), labels.to(best_device())


def fine_tune(dataset: Dataset, recipe: Recipe, checkpoint: Path, watch: Watch) -> nn.Module:
    torch.manual_seed(recipe.seed)
    backbone = load_backbone(recipe.backbone, recipe.size)
    network = nn.Sequential(backbone, nn.Linear(backbone.width, len(dataset.places)))
    network.to(best_device()).train()
    groups = [{"params": part.parameters()} for part in network]
    parts = {"network": network, "optimiser": (optimiser := torch.optim.AdamW(groups))}
    images: Labelled = []
    per_epoch = math.ceil(len(dataset.training) / recipe.batch)
    steps, learnt = recipe.epochs * per_epoch, checkpoint.exists()
    for step in checkpointed(checkpoint, parts, steps_left(checkpoint, parts, steps)):
        epoch, place = divmod(step, per_epoch)
        if not place or not images:
            images = Random(f"{recipe.seed} {epoch}").sample(
                dataset.training, len(dataset.training)
            )
        batch = _batch(
            images[place::per_epoch], recipe.size, watch, Random(f"{recipe.seed}/{step}")
        )
        # Batch normalisation needs two.
        if batch is None or len(batch[1]) < 2:
            continue
        rate = recipe.learning_rate * min(20 * (step + 1) / steps, 1 - step / steps)
        optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, 10 * rate
        loss = cross_entropy(network(batch[0]), batch[1], label_smoothing=0.1)
        watch.advance("training", (step + 1) / steps, descend(optimiser, loss))
        learnt = True
    if not learnt:
        checkpoint.unlink()
        raise SeenitError("too few of the training images can be read")
    return network.eval()


@torch.no_grad()
def accuracy(
    network: nn.Module, images: Labelled, name: str, recipe: Recipe, watch: Watch
) -> dict[str, object]:
    """Top-1 and top-5, or None without an image to measure them on."""
    ranks: list[int] = []
    for start in watch.each(f"scoring the {name} images", range(0, len(images), recipe.batch)):
        if batch := _batch(images[start : start + recipe.batch], recipe.size, watch):
            logits = network(batch[0])
            ranks += (logits >= logits.gather(1, batch[1][:, None])).sum(1).tolist()
    shares = {
        f"{name}_top{k}": round(sum(rank <= k for rank in ranks) / len(ranks), 4) if ranks else None
        for k in (1, 5)
    }
    return {f"{name}_images": len(ranks), **shares}


def make_places(
    folder: Path,
    extras: Sequence[Path],
    merges: dict[str, str],
    recipe: Recipe,
    out: Path,
    watch: Watch = QUIET,
) -> dict[str, object]:
    dataset = load_dataset(folder, extras, merges, recipe, watch)
    files, labels = zip(*dataset.training, strict=True)
    data = digest([files_digest(files).encode(), repr(labels).encode()])
    with run_folder(out) as run:
        network = fine_tune(dataset, recipe, claim_checkpoint(run, recipe, data), watch)
        facts: dict[str, object] = {"places": len(dataset.places), "training_images": len(files)}
        facts |= accuracy(network, dataset.validation, "validation", recipe, watch)
        facts |= accuracy(network, dataset.test, "test", recipe, watch)
        watch.advance("exporting", 0)
        about = {"method": "places", **facts, "recipe": asdict(recipe)}
        export_classifier(network, dataset.places, recipe.size, out, **about)
    return {"model": str(out), **facts}
