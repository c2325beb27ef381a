"""Fine-tune a Vision Transformer as an encoder, with each picture as a class.

The defaults are the paper's, and need a GPU. Run the same command again to carry on from its last
checkpoint.
"""

from argparse import ArgumentParser, Namespace

from seenit.cli import training
from seenit.training.vit.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_training(parser, Recipe)


def run(args: Namespace) -> int:
    return training.train(args, Recipe, "seenit.training.vit.make:make_vit")
