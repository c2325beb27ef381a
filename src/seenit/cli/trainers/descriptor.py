"""Train the small copy descriptor on images and videos.

Run the same command again to carry on from its last checkpoint.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import training
from seenit.training.descriptor.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_training(parser, Recipe)


def run(args: Namespace) -> int:
    return training.train(args, Recipe, "seenit.training.descriptor.export:make_descriptor")
