"""The region model on unseen groups, against plain Chamfer similarity on the same features."""

from pathlib import Path

from rows._region import RECIPE, prepare, trained


def measure(media: Path, work: Path) -> dict[str, object]:
    footage, retrieval = prepare(media, work)
    model = retrieval.figures(trained(footage, RECIPE, work))
    chamfer = retrieval.figures(None)
    headline = {"metric": "mAP", "method": model["mAP"], "baseline": chamfer["mAP"]}
    return headline | {"model": model, "chamfer": chamfer}
