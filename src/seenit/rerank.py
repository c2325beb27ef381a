"""A second opinion on a check, from the region model: which references is this file related to?"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from seenit.batch import PathLike
from seenit.errors import UnreadableError
from seenit.jobs import load_encoder
from seenit.library import Library
from seenit.store.store import Store
from seenit.types import VERDICTS, Match, Reference, Result

if TYPE_CHECKING:
    from seenit.arrays import Floats, Pixels
    from seenit.models.region import RegionModel

RELATED = 10
NEIGHBOURS_A_FRAME = 40
REFERENCES_IN_MEMORY = 32


@dataclass(frozen=True, kw_only=True)
class RankedMatch(Match):
    region_similarity: float | None
    """From -1 to 1. None for a reference without previews, or one that is matched by sound only."""
    region_verdict: Literal["copy", "distinct"] | None
    """The paper's verdict: whether the similarity is above the model's threshold."""


def check_model(library: Library, model: PathLike) -> None:
    """Raise if this is no region model, before any file is checked."""
    library.executor.submit(_threshold, Path(model).absolute(), library.device).result()


def rerank(library: Library, result: Result, model: PathLike, related: int = RELATED) -> Result:
    """Score the matches, and up to `related` more of the nearest references, with the model.

    The added references have a score of 0 and no segments. No score or verdict changes: matches
    are ordered by verdict, and within a verdict by region similarity.
    """
    if result.status == "unreadable":
        return result
    ids = [match.id for match in result.matches]
    paths = Path(result.query).absolute(), library.path, Path(model).absolute()
    try:
        scored = library.executor.submit(_score, *paths, library.device, ids, related).result()
    except UnreadableError as error:
        causes = filter(None, [result.error, f"it could not be re-ranked: {error}"])
        return replace(result, error="; ".join(causes))
    threshold, similarities = scored
    matches = {match.id: match for match in result.matches}
    for one in similarities:
        unlisted = Match(one.reference, one.id, 0.0, "allow", (), (), one.collection, one.label)
        matches.setdefault(one.id, unlisted)
    by_id = {reference.id: similarity for reference, similarity in similarities.items()}
    ranked = [_ranked(match, by_id.get(id), threshold) for id, match in matches.items()]
    return replace(result, matches=tuple(sorted(ranked, key=_order, reverse=True)))


def _ranked(match: Match, similarity: float | None, threshold: float) -> RankedMatch:
    verdict: Literal["copy", "distinct"] | None = None
    reason = "no region similarity: there are no pictures to compare"
    if similarity is not None:
        verdict = "copy" if similarity > threshold else "distinct"
        reason = f"region similarity {similarity:.2f}: {verdict} at a threshold of {threshold:g}"
    fields: dict[str, Any] = vars(match) | {"reasons": (*match.reasons, reason)}
    fields.update(region_similarity=similarity, region_verdict=verdict)
    return RankedMatch(**fields)


def _order(match: RankedMatch) -> tuple[int, float, float]:
    similarity = -1 if match.region_similarity is None else match.region_similarity
    return VERDICTS.index(match.verdict), similarity, match.score


# The rest runs in a worker, and imports what the process that hands out jobs has no need of.


def _threshold(path: Path, device: str) -> float:
    from seenit.models.region import load_region_model

    return load_region_model(path, device).threshold


@lru_cache(maxsize=REFERENCES_IN_MEMORY)
def _described(folder: Path, key: int, reference: Reference, model: "RegionModel") -> "Floats":
    from seenit.pixels import from_jpeg

    with closing(Store.open(folder)) as store:
        previews = store.previews(key)
    wanted = (
        preview
        for preview in model.spaced(previews)
        if not any(span.start <= preview.time <= span.end for span in reference.ignored)
    )
    return model.describe(from_jpeg(preview.jpeg) for preview in wanted)


def _nearest(store: Store, vectors: "Floats") -> list[int]:
    """Keys of references, by the sum over the query's frames of each one's best similarity."""
    hits = store.search(vectors, NEIGHBOURS_A_FRAME)
    best: dict[int, dict[int, float]] = {}
    for row, key, value in zip(hits.rows, hits.keys.tolist(), hits.similarities, strict=True):
        rows = best.setdefault(key, {})
        rows[row] = max(value, rows.get(row, 0))
    return sorted(best, key=lambda key: -sum(best[key].values()))


def _score(
    path: Path, folder: Path, model_path: Path, device: str, ids: list[str], related: int
) -> tuple[float, dict[Reference, float]]:
    import numpy as np

    from seenit.media.opening import open_media
    from seenit.models.region import load_region_model

    model, vectors = load_region_model(model_path, device), []
    similarities: dict[Reference, float] = {}
    with open_media(path) as media, closing(Store.open(folder)) as store, store.snapshot():
        encoder = load_encoder(store.encoder, device)

        def pictures() -> Iterator["Pixels"]:
            side = 2 * max(model.size, encoder.size)
            for frame in model.spaced(media.samples(side, model.interval)):
                vectors.append(encoder([frame.pixels])[0])
                yield frame.pixels

        if not len(query := model.describe(pictures())):
            return model.threshold, similarities

        def compare(key: int) -> bool:
            reference = store.by_key(key)
            if not reference or "picture" not in store.collection(reference.collection).evidence:
                return False
            if len(features := _described(folder, key, reference, model)):
                similarities[reference] = round(model.similarity(query, features), 4)
            return reference in similarities

        matched = [store.key(id) for id in ids]
        for key in matched:
            compare(key)
        for key in _nearest(store, np.concatenate(vectors)):
            if related > 0 and key not in matched:
                related -= compare(key)
    return model.threshold, similarities
