"""Train a model on your own media."""

import importlib
import pkgutil
from argparse import ArgumentParser, Namespace

from seenit.cli import trainers
from seenit.cli.training import add_subcommand, require_extra


def configure(parser: ArgumentParser) -> None:
    methods = parser.add_subparsers(title="methods", metavar="METHOD", required=True)
    for module in pkgutil.iter_modules(trainers.__path__):
        trainer = importlib.import_module(f"{trainers.__name__}.{module.name}")
        subparser = add_subcommand(methods, module.name, trainer.__doc__ or "")
        trainer.configure(subparser)
        subparser.set_defaults(train=trainer.run)


def run(args: Namespace) -> int:
    require_extra()
    code: int = args.train(args)
    return code
