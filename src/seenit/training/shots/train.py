"""Generate reels, train the shot network on them, and export it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from seenit.boundaries.changes import measure
from seenit.errors import SeenitError
from seenit.training.export import traced
from seenit.training.recipes import QUIET, Watch
from seenit.training.runs import (
    checkpointed,
    claim_checkpoint,
    descend,
    files_digest,
    replacing,
    run_folder,
    steps_left,
)
from seenit.training.shots.editing import UNSURE, make_reel
from seenit.training.shots.footage import Footage, load_footage
from seenit.training.shots.network import Chances, ShotNetwork
from seenit.training.shots.recipe import Recipe

REEL, STRETCH = 384, 192
CLASS_WEIGHTS = torch.tensor([1.0, 3.0, 1.0, 1.0, 1.0])
"""A cut is one frame, and the other transitions are many."""
JITTER = 0.1
"""Noise on the measures, in deviations: real footage is never quite like the generated."""


def generate(footage: Footage, recipe: Recipe, watch: Watch) -> tuple[Tensor, Tensor]:
    """Measures [reels, frames, measures] and classes [reels, frames]."""
    changes, classes = [], []
    for number in watch.each("generating edits", range(recipe.reels)):
        frames, labels = make_reel(footage, REEL, np.random.default_rng([recipe.seed, number]))
        changes.append(measure(frames).astype(np.float16))
        classes.append(labels)
    return torch.from_numpy(np.stack(changes)), torch.from_numpy(np.stack(classes))


def train(
    changes: Tensor, classes: Tensor, recipe: Recipe, checkpoint: Path, watch: Watch
) -> ShotNetwork:
    torch.manual_seed(recipe.seed)
    deviation, mean = torch.std_mean(changes[:200].float(), (0, 1))
    network = ShotNetwork(mean, deviation + 1e-3, recipe.width)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    parts = {"network": network, "optimiser": optimiser}
    for step in checkpointed(checkpoint, parts, steps_left(checkpoint, parts, recipe.steps)):
        dice = np.random.default_rng([recipe.seed, step])
        reels = torch.from_numpy(dice.integers(len(changes), size=(recipe.batch, 1)))
        starts = torch.from_numpy(dice.integers(REEL - STRETCH + 1, size=(recipe.batch, 1)))
        chosen = reels, starts + torch.arange(STRETCH)
        offsets = dice.standard_normal((recipe.batch, 1, len(mean)), np.float32)
        logits = network(changes[chosen].float() + torch.from_numpy(offsets) * JITTER * deviation)
        loss = cross_entropy(logits, classes[chosen], CLASS_WEIGHTS, ignore_index=UNSURE)
        optimiser.param_groups[0]["lr"] = recipe.rate_at(step)
        watch.advance("training", (step + 1) / recipe.steps, descend(optimiser, loss))
    return network.eval()


def export(network: ShotNetwork, out: Path, about: dict[str, object]) -> None:
    example = torch.zeros(STRETCH, len(network.mean))
    program = traced(Chances(network), {"changes": example}, ["chances"], ["frames"])
    program.model.metadata_props["seenit"] = json.dumps(about)
    with replacing(out) as draft:
        program.save(draft, external_data=False)


def make_shot_network(
    files: Sequence[Path], recipe: Recipe, out: Path, watch: Watch = QUIET
) -> dict[str, object]:
    with run_folder(out) as folder:
        checkpoint = claim_checkpoint(folder, recipe, files_digest(files))
        footage = load_footage(watch.each("reading", files), watch)
        if len(footage.stills) < 2:
            raise SeenitError("training needs at least two images or single takes")
        network = train(*generate(footage, recipe, watch), recipe, checkpoint, watch)
        watch.advance("exporting", 0)
        about = {"method": "shots", "takes": len(footage.takes), "stills": len(footage.stills)}
        export(network, out, about | asdict(recipe))
    return {"model": str(out), **about}
