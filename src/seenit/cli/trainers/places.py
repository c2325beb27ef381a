"""Fine-tune a place classifier for `seenit shots --method placenet`.

FOLDER has a folder of images for each category, as Places365 has. Run the same command again to
carry on from its last checkpoint.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import training
from seenit.training.places.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="in Places365's layout")
    parser.add_argument(
        "--extra",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="cartoons or renders, in a folder for each category; may be repeated",
    )
    parser.add_argument(
        "--merges",
        type=Path,
        metavar="CSV",
        help="a table with the columns category and into, which goes before the rule of names",
    )
    training.add_out(parser)
    training.add_recipe(parser, Recipe)


def run(args: Namespace) -> int:
    from seenit.training.places.categories import read_merges

    recipe, merges = training.recipe(args, Recipe), read_merges(args.merges)
    from seenit.training.places.train import make_places

    with training.watching() as watch:
        facts = make_places(args.folder, args.extra, merges, recipe, args.out, watch)
    return training.summarise(args, facts)
