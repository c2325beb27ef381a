"""Instance discrimination: a classifier in which each picture, however edited, is its own class."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from seenit.arrays import Pixels
from seenit.edits import catalogue
from seenit.edits.kit import resized
from seenit.training.backbones import Backbone, embed
from seenit.training.recipes import QUIET, Watch
from seenit.training.runs import best_device, checkpointed, descend, steps_left
from seenit.training.vit.recipe import Recipe
from seenit.workers import cores

IMPRINTED_LOGIT = 16
Draw = tuple[int, int]
"""An epoch, and a number below pictures * augmentations."""


class EditedPictures(Dataset[tuple[Pixels, int]]):
    """Each picture has the same number of edits in each tier, drawn afresh in each epoch."""

    def __init__(self, pictures: Sequence[Pixels], recipe: Recipe) -> None:
        self.pictures, self.recipe = pictures, recipe
        self.draws = len(pictures) * recipe.augmentations
        self.steps_an_epoch = math.ceil(self.draws / recipe.batch)

    def __getitem__(self, draw: Draw) -> tuple[Pixels, int]:
        turn, label = divmod(draw[1], len(self.pictures))
        dice = Random(f"{self.recipe.seed} {draw}")
        names = catalogue.draw(list(catalogue.TIERS)[turn % len(catalogue.TIERS)], dice)
        edited = catalogue.apply(names, self.pictures[label], dice.getrandbits(32), self.pictures)
        return resized(edited, self.recipe.size, self.recipe.size), label

    def batches(self, first_step: int) -> Iterator[list[Draw]]:
        size = self.recipe.batch
        first_epoch, done = divmod(first_step, self.steps_an_epoch)
        for epoch in range(first_epoch, self.recipe.epochs):
            order = np.random.default_rng([self.recipe.seed, epoch]).permutation(self.draws)
            for start in range(done * size if epoch == first_epoch else 0, self.draws, size):
                yield [(epoch, number) for number in order[start : start + size].tolist()]


@torch.no_grad()
def imprint(head: nn.Linear, embeddings: Tensor) -> None:
    """A random head takes many epochs to become a useful teacher. This one is from the start."""
    mean = embeddings.mean(0)
    centred = embeddings - mean
    weight = functional.normalize(centred) * IMPRINTED_LOGIT / centred.norm(dim=1).mean()
    head.weight.copy_(weight)
    head.bias.copy_(-weight @ mean)


def fine_tune(
    backbone: Backbone,
    pictures: Sequence[Pixels],
    recipe: Recipe,
    checkpoint: Path,
    watch: Watch = QUIET,
) -> None:
    """Train the backbone in place, or carry on from `checkpoint`. The head is dropped."""
    device = best_device()
    on_gpu = device.type == "cuda"
    torch.manual_seed(recipe.seed)
    head = nn.Linear(backbone.width, len(pictures))
    network = nn.Sequential(backbone, head).to(device)
    optimiser = torch.optim.SGD(
        network.parameters(), recipe.learning_rate, recipe.momentum, 0, recipe.weight_decay
    )
    parts, edited = {"network": network, "optimiser": optimiser}, EditedPictures(pictures, recipe)
    steps = steps_left(checkpoint, parts, recipe.epochs * edited.steps_an_epoch)
    if recipe.imprint and not steps.start:
        imprint(head, embed(backbone, pictures, recipe.size))
    # On a CPU the network needs every core; a GPU would wait for one core's edits.
    workers = min(8, cores() - 1) if on_gpu else 0
    batches = iter(
        DataLoader(edited, batch_sampler=edited.batches(steps.start), num_workers=workers)
    )
    network.train()
    for step in checkpointed(checkpoint, parts, steps):
        pixels, labels = next(batches)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            loss = functional.cross_entropy(network(pixels.to(device)), labels.to(device))
        watch.advance("training", (step + 1) / steps.stop, descend(optimiser, loss))
    network.eval()
