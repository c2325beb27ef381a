"""Train the shot network on generated edits of your videos and images.

No labels are needed. Run the same command again to carry on from its last checkpoint.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import training
from seenit.training.shots.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_media(parser)
    training.add_out(parser)
    training.add_recipe(parser, Recipe)


def run(args: Namespace) -> int:
    recipe, files = training.recipe(args, Recipe), training.media(args)
    from seenit.training.shots.train import make_shot_network

    with training.watching() as watch:
        facts = make_shot_network(files, recipe, args.out, watch)
    return training.summarise(args, facts)
