"""Training on a subset balanced over K-means clusters, against a random one of the same size."""

from pathlib import Path

from rows._vit import embeddings, micro_ap


def measure(media: Path, work: Path) -> dict[str, object]:
    clustered, random = (embeddings(media, work, kind) for kind in ("clustered", "random"))
    return {"metric": "uAP", "method": micro_ap(clustered), "baseline": micro_ap(random)}
