"""Train the small copy descriptor on images and videos.

Run the same command again to carry on from its last checkpoint.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import training
from seenit.training.descriptor.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_media(parser)
    training.add_out(parser)
    training.add_recipe(parser, Recipe)


def run(args: Namespace) -> int:
    recipe, files = training.recipe(args, Recipe), training.media(args)
    from seenit.training.descriptor.export import make_descriptor

    with training.watching() as watch:
        facts = make_descriptor(files, recipe, args.out, watch)
    return training.summarise(args, facts)
