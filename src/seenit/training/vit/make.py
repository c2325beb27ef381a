"""From files to an encoder: sample, fine-tune, post-process, export."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np
from torch import Tensor, nn

from seenit.arrays import Ints, Pixels
from seenit.training.backbones import Backbone, load_backbone
from seenit.training.export import check_fits, describe_background, export_encoder
from seenit.training.pictures import Pictures
from seenit.training.recipes import QUIET, Watch
from seenit.training.runs import best_device, claim_checkpoint, files_digest, run_folder
from seenit.training.vit.instances import fine_tune
from seenit.training.vit.recipe import Recipe
from seenit.training.vit.subset import choose, embed_files, load_chosen
from seenit.training.whitening import Centre, UnitLength, Whiten

WHITENING_FILES = 20_000


def post_processing(samples: Tensor, recipe: Recipe) -> nn.Sequential:
    """Centring, normalising and whitening, each fitted to the output of the one before."""
    stages = nn.Sequential()
    if recipe.centre:
        stages.append(Centre(samples))
    if recipe.normalise:
        stages.append(UnitLength())
    if recipe.whiten:
        stages.append(Whiten.fitted(stages(samples), recipe.dimensions))
    return stages


def train(
    files: Sequence[Path], recipe: Recipe, folder: Path, watch: Watch = QUIET
) -> tuple[Backbone, list[Pixels], Ints]:
    """The fine-tuned backbone, the pictures that it learnt from, and the cluster of each."""
    checkpoint = claim_checkpoint(folder, recipe, files_digest(files))
    backbone = load_backbone(recipe.backbone, recipe.size)
    check_fits(backbone)
    if not checkpoint.exists() or not (folder / "subset.npy").exists():
        np.save(folder / "subset.npy", choose(files, recipe, watch))
    chosen = np.load(folder / "subset.npy")
    pictures = load_chosen(files, chosen, recipe.size, watch)
    fine_tune(backbone, pictures, recipe, checkpoint, watch)
    return backbone, pictures, chosen[:, 2]


def make_vit(
    files: Sequence[Path], recipe: Recipe, out: Path, watch: Watch = QUIET
) -> dict[str, object]:
    with run_folder(out) as folder:
        backbone, pictures, clusters = train(files, recipe, folder, watch)
        sample = Random(recipe.seed).sample(files, min(WHITENING_FILES, len(files)))
        _, embeddings = embed_files(backbone, sample, "whitening", watch)
        watch.advance("exporting", 0)
        # A library compares by cosine, so the result is brought to unit length once more.
        network = nn.Sequential(backbone, post_processing(embeddings, recipe), UnitLength())
        network.to(best_device())
        background = describe_background(network, Pictures(pictures, []), recipe.size)
        export_encoder(network, background, recipe.size, out, method="vit", recipe=asdict(recipe))
    sizes = np.bincount(clusters).tolist()
    return {"model": str(out), "pictures": len(pictures), "clusters": sizes}
