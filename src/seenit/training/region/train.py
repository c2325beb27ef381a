"""The training loop."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from seenit.evaluation.metrics import curve
from seenit.training.recipes import QUIET, Watch
from seenit.training.region.curves import Curves
from seenit.training.region.losses import losses
from seenit.training.region.network import RegionNetwork
from seenit.training.region.recipe import Recipe
from seenit.training.region.sequences import Videos, padded, plain_chamfer, shuffle_regions
from seenit.training.region.triplets import Triplet, Triplets
from seenit.training.runs import best_device, checkpointed, descend, steps_left

SAMPLED_TRIPLETS = 192
Score = Callable[[Videos, Videos], Tensor]


def _batch(triplets: Sequence[Triplet], recipe: Recipe) -> tuple[Videos, Videos]:
    """n anchors; and their n positives followed by their n negatives."""
    others = [one.positive for one in triplets] + [one.negative for one in triplets]
    return padded([one.anchor for one in triplets], recipe.frames), padded(others, recipe.frames)


def _twice(videos: Videos) -> Videos:
    return Videos(*(torch.cat([part, part]) for part in videos))


@torch.no_grad()
def _sample_scores(score: Score, triplets: Triplets, recipe: Recipe) -> Tensor:
    """[2, n]: of the positives and the negatives of the same n triplets each time."""
    dice, scores = Random(0), []
    chosen = dice.choices(triplets.anchors, k=min(SAMPLED_TRIPLETS, 4 * len(triplets.anchors)))
    for start in range(0, len(chosen), recipe.batch):
        drawn = [triplets.draw(anchor, dice) for anchor in chosen[start : start + recipe.batch]]
        anchors, others = (side.to(best_device()) for side in _batch(drawn, recipe))
        scores.append(score(_twice(anchors), others).view(2, -1).cpu())
    return torch.cat(scores, 1)


def _usual_range(triplets: Triplets, recipe: Recipe) -> tuple[float, float]:
    """Of plain Chamfer similarity, from a low negative to a high positive.

    On a narrower range no triplet meets the margin, and the network learns to widen the gap by
    throwing dimensions away.
    """
    scores = _sample_scores(plain_chamfer, triplets, recipe)
    low, high = scores.quantile(torch.tensor([0.05, 0.95])).tolist()
    return low, max(high, low + 0.1)


def triplet_losses(
    network: RegionNetwork, triplets: Sequence[Triplet], recipe: Recipe, dice: Random
) -> dict[str, Tensor]:
    device, generator = best_device(), torch.Generator().manual_seed(dice.getrandbits(32))
    anchors, others = (
        network.encode(shuffle_regions(side, recipe.shuffle, generator).to(device))
        for side in _batch(triplets, recipe)
    )
    labels = torch.tensor([one.labels for one in triplets], device=device).T.flatten()
    return losses(network.compare(_twice(anchors), others), 2 * labels - 1, recipe)


def validate(score: Score, held_out: Triplets, recipe: Recipe) -> float:
    """uAP"""
    scores = _sample_scores(score, held_out, recipe).numpy()
    return curve(scores, np.repeat([True, False], scores.shape[1])).average_precision


def train(
    triplets: Triplets,
    held_out: Triplets | None,
    recipe: Recipe,
    checkpoint: Path,
    watch: Watch = QUIET,
) -> tuple[RegionNetwork, Curves]:
    """Train, or carry on from `checkpoint`. With `held_out`, curves.png is drawn beside it."""
    torch.manual_seed(recipe.seed)
    network, curves = RegionNetwork(recipe).to(best_device()), Curves()
    rest = [value for name, value in network.named_parameters() if not name.startswith("cann.")]
    groups = [{"params": list(network.cann.parameters())}, {"params": rest}]
    optimiser = torch.optim.Adam(groups, weight_decay=recipe.weight_decay, fused=True)
    parts = {"network": network, "optimiser": optimiser, "curves": curves}
    steps_an_epoch = math.ceil(len(triplets.anchors) / recipe.batch)
    steps = steps_left(checkpoint, parts, recipe.epochs * steps_an_epoch)
    if not steps.start:
        network.cann.start_between(*_usual_range(triplets, recipe))
    order: list[int] = []
    for step in checkpointed(checkpoint, parts, steps):
        epoch, turn = divmod(step, steps_an_epoch)
        if not (turn and order):
            order = Random(f"{recipe.seed} {epoch}").sample(triplets.anchors, len(triplets.anchors))
        dice = Random(f"{recipe.seed} {epoch} {turn}")
        drawn = [triplets.draw(anchor, dice) for anchor in order[turn::steps_an_epoch]]
        terms = triplet_losses(network.train(), drawn, recipe, dice)
        rate = recipe.learning_rate * (1 - step / steps.stop if recipe.anneal else 1)
        for group, share in zip(optimiser.param_groups, (recipe.cann_rate, 1), strict=True):
            group["lr"] = rate * share
        total = descend(optimiser, torch.stack(list(terms.values())).sum())
        for name, term in terms.items():
            curves.losses.setdefault(name, []).append(term.item())
        watch.advance("training", (step + 1) / steps.stop, total)
        if held_out and turn == steps_an_epoch - 1:
            if held_out.anchors:
                network.eval()
                score = validate(lambda *pair: network(*pair).similarity, held_out, recipe)
                curves.validation.append(score)
                curves.chamfer = curves.chamfer or validate(plain_chamfer, held_out, recipe)
            curves.draw(checkpoint.with_name("curves.png"))
    return network.eval(), curves
