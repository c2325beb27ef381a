"""From files to an exported descriptor."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from seenit.training.descriptor.batches import edited
from seenit.training.descriptor.quantising import quantise
from seenit.training.descriptor.recipe import Recipe
from seenit.training.descriptor.train import train
from seenit.training.export import describe_background, export_encoder
from seenit.training.pictures import load_pictures, reading_side
from seenit.training.recipes import QUIET, Watch
from seenit.training.runs import claim_checkpoint, digest, run_folder

EXAMPLES = 128


def make_descriptor(
    files: Sequence[Path], recipe: Recipe, out: Path, watch: Watch = QUIET
) -> dict[str, object]:
    with run_folder(out) as folder:
        side = reading_side(recipe.size)
        pictures = load_pictures(watch.each("reading", files), side, watch)
        data = digest(picture.tobytes() for picture in pictures.pixels)
        network = train(
            pictures,
            recipe,
            claim_checkpoint(folder, recipe, data),
            lambda step, loss: watch.advance("training", step / recipe.steps, loss),
        )
        watch.advance("exporting", 0)
        background = describe_background(network, pictures, recipe.size)
        exact = folder / "exact.onnx" if recipe.quantise else out
        export_encoder(
            network, background, recipe.size, exact, method="descriptor", recipe=asdict(recipe)
        )
        if recipe.quantise:
            chosen = list(range(0, len(pictures.pixels), 1 + len(pictures.pixels) // EXAMPLES))
            quantise(exact, edited(pictures, chosen, recipe, recipe.steps), out)
    return {"model": str(out), "pictures": len(pictures.pixels), "steps": recipe.steps}
