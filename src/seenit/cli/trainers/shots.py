"""Train the shot network on generated edits of your videos and images.

No labels are needed. Run the same command again to carry on from its last checkpoint.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import training
from seenit.training.shots.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_training(parser, Recipe)


def run(args: Namespace) -> int:
    return training.train(args, Recipe, "seenit.training.shots.train:make_shot_network")
