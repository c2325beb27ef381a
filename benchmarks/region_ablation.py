"""The region paper's Tables 5 and 6 at small scale: mAP on unseen groups, over several seeds."""

import argparse
import os
import statistics
from dataclasses import replace
from pathlib import Path

from seenit.workers import ONE_THREAD

SETTINGS = {
    "FT": ("transformer", "region_weights"),
    "TE": ("positions",),
    "CANN": ("cann",),
    "GF": ("global_loss",),
    "SM": ("label_loss",),
    "triplet": ("triplet_loss",),
}
VARIANTS = (
    "triplet",
    "triplet FT",
    "triplet FT TE",
    "triplet CANN",
    "triplet FT TE CANN",
    "triplet FT TE CANN GF",
    "triplet FT TE CANN GF SM",
    "FT TE CANN GF SM",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path, metavar="MEDIA_DIR")
    parser.add_argument("--seeds", type=int, default=2, metavar="N")
    parser.add_argument("--epochs", type=int, default=3, metavar="N")
    parser.add_argument("--queries", type=int, metavar="N", help="ask only this many")
    parser.add_argument("--work", type=Path, default=Path("build/region-ablation"), metavar="DIR")
    args = parser.parse_args()
    os.environ.update(ONE_THREAD)
    from rows._region import RECIPE, Retrieval, prepare, trained

    footage, retrieval = prepare(args.media.resolve(), args.work)
    asked = slice(args.queries)
    retrieval = Retrieval(retrieval.queries[asked], retrieval.database, retrieval.is_true[asked])
    print("plain Chamfer", retrieval.figures(None), flush=True)
    scores: dict[str, list[float]] = {variant: [] for variant in VARIANTS}
    for seed in range(args.seeds):
        for variant in VARIANTS:
            parts = {name: part in variant.split() for part in SETTINGS for name in SETTINGS[part]}
            network = trained(
                footage, replace(RECIPE, seed=seed, epochs=args.epochs, **parts), args.work
            )
            figures = retrieval.figures(network)
            scores[variant].append(figures["mAP"])
            print(variant, f"seed {seed}", figures, flush=True)
    print("| Parts | mAP | Lowest to highest |\n|---|---|---|")
    for variant, found in scores.items():
        print(
            f"| {variant} | {statistics.mean(found):.3f} | {min(found):.3f} to {max(found):.3f} |"
        )


if __name__ == "__main__":
    main()
