"""The training loop, with checkpoints."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
import torch
from timm.optim.muon import Muon
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from seenit.errors import SeenitError
from seenit.training.descriptor.batches import choose, edited
from seenit.training.descriptor.loss import copy_loss
from seenit.training.descriptor.network import DIMENSIONS, Descriptor
from seenit.training.descriptor.recipe import Recipe
from seenit.training.pictures import Pictures
from seenit.training.runs import best_device, checkpointed, descend, steps_left

SETTLING_STEPS = 24
Loss = Callable[[torch.Tensor, list[int]], torch.Tensor]
"""From a batch's vectors, and which pictures it was made of."""


def train(
    pictures: Pictures,
    recipe: Recipe,
    checkpoint: Path,
    on_step: Callable[[int, float], None],
    also: Loss | None = None,
) -> Descriptor:
    """Train, or carry on from `checkpoint`. Returns the moving average of the weights."""
    if len(set(pictures.sources)) < 4:
        raise SeenitError("training needs pictures from at least four files")
    device = best_device()
    half = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    torch.manual_seed(recipe.seed)
    network = Descriptor(recipe.trunk, recipe.pretrained)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    # The first layers find edges as well as they ever will, and cost a third of each step.
    frozen = [*network.trunk.children()][:2]
    for layer in frozen:
        layer.requires_grad_(False)
    optimiser = Muon([one for one in network.parameters() if one.requires_grad], weight_decay=0.02)
    follow = get_ema_multi_avg_fn(recipe.averaging)  # type: ignore[no-untyped-call]
    average = AveragedModel(network, multi_avg_fn=follow)
    works = torch.tensor(range(len(pictures.pixels)) if recipe.moments else pictures.sources)
    memory = np.zeros((len(pictures.pixels), DIMENSIONS), np.float32)
    count = min(recipe.batch, len(memory))

    def batch(step: int) -> tuple[list[int], torch.Tensor]:
        chosen = choose(memory, count, Random(f"{recipe.seed} {step}"))
        return chosen, torch.from_numpy(edited(pictures, chosen, recipe, step)).to(device)

    parts = {"network": network, "average": average, "optimiser": optimiser}
    steps = steps_left(checkpoint, parts, recipe.steps)
    if not steps.start:
        with torch.no_grad():
            warm_up = range(-min(12, recipe.steps), 0)
            network.start_whitened(torch.cat([network.pooled(batch(i)[1]) for i in warm_up]))

    for layer in frozen:
        layer.eval()
    for step in checkpointed(checkpoint, parts, steps):
        chosen, pixels = batch(step)
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            vectors = network(pixels)
        loss = copy_loss(vectors, works[chosen].to(device))
        if also:
            loss = loss + also(vectors, chosen)
        optimiser.param_groups[0]["lr"] = recipe.rate_at(step)
        value = descend(optimiser, loss)
        average.update_parameters(network)
        memory[chosen] = vectors[:count].detach().cpu().numpy()
        on_step(step + 1, value)
    network.load_state_dict(dict(average.module.named_parameters()), strict=False)
    # Averaged weights need batch statistics of their own.
    with torch.no_grad():
        for step in range(recipe.steps, recipe.steps + min(SETTLING_STEPS, recipe.steps)):
            network(batch(step)[1])
    return network.cpu().eval()
