"""Train the region-based video similarity model that --rerank uses.

It learns from edited copies of your videos, or from a teacher's scores. The defaults are the
paper's, and need a GPU. Run the same command again to carry on from its last checkpoint.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import training
from seenit.errors import SeenitError
from seenit.training.region.recipe import Recipe


def configure(parser: ArgumentParser) -> None:
    training.add_media(parser)
    parser.add_argument(
        "--pairs",
        type=Path,
        metavar="CSV",
        help="learn from this table's `query`, `reference` and `score` (0 to 1), in place of PATHs",
    )
    training.add_out(parser)
    training.add_recipe(parser, Recipe)


def run(args: Namespace) -> int:
    recipe = training.recipe(args, Recipe)
    if args.pairs and (args.paths or args.manifest):
        raise SeenitError("--pairs names its own files: leave out PATH and --manifest")
    files = [] if args.pairs else training.media(args)
    from seenit.training.region.make import make_region
    from seenit.training.region.taught import read_pairs

    scores = read_pairs(args.pairs) if args.pairs else None
    files = files or list(dict.fromkeys(path for pair in scores or () for path in pair))
    with training.watching() as watch:
        facts = make_region(files, recipe, args.out, scores, watch)
    return training.summarise(args, facts)
