"""The training loop, with checkpoints."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from seenit.errors import SeenitError
from seenit.training.descriptor.batches import choose, pairs
from seenit.training.descriptor.loss import copy_loss
from seenit.training.descriptor.network import DIMENSIONS, Descriptor
from seenit.training.descriptor.recipe import Recipe
from seenit.training.pictures import Pictures
from seenit.training.runs import best_device, descend, save_checkpoint, steps_left

STEPS_A_CHECKPOINT = 50


def train(
    pictures: Pictures, recipe: Recipe, checkpoint: Path, on_step: Callable[[int, float], None]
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
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)  # type: ignore[no-untyped-call]
    memory = np.zeros((len(pictures.pixels), DIMENSIONS), np.float32)
    count = min(recipe.batch, len(memory))

    def batch(step: int) -> tuple[list[int], torch.Tensor]:
        dice = Random(f"{recipe.seed} {step}")
        chosen = choose(memory, count, dice)
        pixels = pairs(pictures, chosen, recipe.size_at(step), dice)
        return chosen, torch.from_numpy(pixels).to(device)

    parts = {"network": network, "average": average, "optimiser": optimiser}
    steps = steps_left(checkpoint, parts, recipe.steps)
    if not steps.start:
        with torch.no_grad():
            warm_up = range(-min(12, recipe.steps), 0)
            network.start_whitened(torch.cat([network.pooled(batch(i)[1]) for i in warm_up]))

    for layer in frozen:
        layer.eval()
    for step in steps:
        chosen, pixels = batch(step)
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            vectors = network(pixels)
        loss = copy_loss(vectors, torch.tensor(pictures.sources, device=device)[chosen])
        optimiser.param_groups[0]["lr"] = recipe.rate_at(step)
        value = descend(optimiser, loss)
        average.update_parameters(network)
        memory[chosen] = vectors[:count].detach().cpu().numpy()
        on_step(step + 1, value)
        if (step + 1) % STEPS_A_CHECKPOINT == 0 or step + 1 == recipe.steps:
            save_checkpoint(checkpoint, parts, step=step + 1)
    network.load_state_dict(average.module.state_dict())
    return network.cpu().eval()
