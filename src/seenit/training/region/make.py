"""From videos, or from a teacher's scores, to an exported region model."""

from collections.abc import Sequence
from pathlib import Path

import torch

from seenit.training.export import check_fits
from seenit.training.recipes import QUIET, Watch
from seenit.training.region.export import export_region
from seenit.training.region.footage import Footage, cache_name, fit_describer
from seenit.training.region.generated import generated_triplets
from seenit.training.region.network import RegionNetwork
from seenit.training.region.recipe import Recipe
from seenit.training.region.taught import Scores, taught_triplets
from seenit.training.region.train import train
from seenit.training.runs import claim_checkpoint, digest, files_digest, run_folder


def make_region(
    files: Sequence[Path],
    recipe: Recipe,
    out: Path,
    scores: Scores | None = None,
    watch: Watch = QUIET,
) -> dict[str, object]:
    """With `scores` the labels are a teacher's; without, the overlaps of generated copies."""
    with run_folder(out) as folder:
        data, copies = files_digest(files), 0 if scores else recipe.copies
        numbers = {path: number for number, path in enumerate(files)}
        labels = [(numbers[a], numbers[b], score) for (a, b), score in (scores or {}).items()]
        checkpoint = claim_checkpoint(folder, recipe, digest([data.encode(), str(labels).encode()]))
        cache = folder / cache_name(recipe, copies, data)
        describer = fit_describer(files, recipe, cache, watch)
        with torch.device("meta"):
            check_fits(describer, RegionNetwork(recipe))
        footage = Footage(files, describer, recipe, copies, cache, watch)
        triplets, held_out = (
            taught_triplets(footage, scores)
            if scores
            else generated_triplets(footage, recipe.frames)
        )
        network, curves = train(triplets, held_out, recipe, checkpoint, watch)
        watch.advance("exporting", 0)
        export_region(describer, network, recipe, out)
    return {
        "model": str(out),
        "files": len(footage),
        "curves": str(folder / "curves.png"),
        "held_out_uap": curves.validation[-1] if curves.validation else None,
        "chamfer_uap": curves.chamfer,
    }
