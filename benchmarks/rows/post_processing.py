"""Centring, normalising and PCA whitening, against the tuned ViT's raw embeddings."""

from dataclasses import replace
from itertools import compress, product
from pathlib import Path

from rows._vit import RECIPE, embeddings, micro_ap

STAGES = "centre", "normalise", "whiten"


def measure(media: Path, work: Path) -> dict[str, object]:
    vectors, table = embeddings(media, work, "clustered"), {}
    for used in product([False, True], repeat=len(STAGES)):
        recipe = replace(RECIPE, **dict(zip(STAGES, used, strict=True)))
        table["+".join(compress(STAGES, used)) or "none"] = micro_ap(vectors, recipe, unit=False)
    method = micro_ap(vectors)
    return {"metric": "uAP", "method": method, "baseline": table["none"], "stages": table}
