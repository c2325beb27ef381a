"""Instance discrimination, against the same ViT untrained. Both are post-processed."""

from pathlib import Path

from rows._vit import embeddings, micro_ap


def measure(media: Path, work: Path) -> dict[str, object]:
    tuned, untrained = (embeddings(media, work, kind) for kind in ("clustered", "untrained"))
    return {"metric": "uAP", "method": micro_ap(tuned), "baseline": micro_ap(untrained)}
