"""Fine-tune a Vision Transformer as an encoder, with each picture as a class.

The defaults are the paper's, and need a GPU. Run the same command again to carry on from its last
checkpoint.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import training
from seenit.training.vit.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_media(parser)
    training.add_out(parser)
    training.add_recipe(parser, Recipe)


def run(args: Namespace) -> int:
    recipe, files = training.recipe(args, Recipe), training.media(args)
    from seenit.training.vit.make import make_vit

    with training.watching() as watch:
        facts = make_vit(files, recipe, args.out, watch)
    return training.summarise(args, facts)
