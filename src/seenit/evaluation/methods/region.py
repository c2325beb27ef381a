"""A region model alone. Scores are scaled to put its threshold at the default for review."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from seenit.arrays import Floats
from seenit.errors import SeenitError, UnreadableError
from seenit.evaluation.benchmark import Pair, Query, Registered
from seenit.evaluation.caching import cached, stamp
from seenit.evaluation.running import Answer, Trial
from seenit.media.opening import open_media
from seenit.models.region import load_region_model, sketch, threshold_of
from seenit.settings import Policy
from seenit.workers import report

KINDS = ("clip",)
CALIBRATED = True


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    if trial.file is None:
        raise SeenitError("this method needs a model: --method region:FILE.onnx")
    bench, references = trial.bench, []
    bench.workers.submit(threshold_of, trial.file, bench.device).result()
    model = trial.file, bench.device, bench.cache / "regions" / stamp(trial.file)
    sought = trial.sought_by("clip")
    for one, error in bench.each("Describing references", _describe, sought, len(sought), model):
        bench.say(f"{one.path}: {error}") if error else references.append(one)
    job = references, trial.depth, model
    for query, answer in bench.each("Searching", _answer, queries, len(queries), *job):
        yield answer if isinstance(answer, Answer) else Answer(query.id, error=str(answer))


def _features(path: Path, file: Path, device: str, cache: Path) -> Floats:
    def compute() -> list[Floats]:
        model = load_region_model(file, device)
        with open_media(path) as media:
            frames = model.spaced(media.samples(2 * model.size, model.interval))
            features = model.describe(frame.pixels for frame in frames)
        if not len(features):
            raise UnreadableError("it has no picture")
        return [features.astype(np.float16)]

    report(0)
    return cached(cache, path, compute)[0].astype(np.float32)


def _describe(reference: Registered, model: tuple[Path, str, Path]) -> None:
    _features(reference.path, *model)


def _answer(
    query: Query, references: list[Registered], depth: int, model: tuple[Path, str, Path]
) -> Answer:
    """The model ranks the `depth` references whose frames are nearest to the query's."""
    network, features = load_region_model(*model[:2]), _features(query.path, *model)
    probe, pairs = sketch(features), []

    def distance(reference: Registered) -> float:
        return -float((probe @ sketch(_features(reference.path, *model)).T).max(1).mean())

    for reference in sorted(references, key=distance)[:depth]:
        similarity = network.similarity(features, _features(reference.path, *model))
        score = np.interp(similarity, [-1, network.threshold, 1], [0, Policy.review, 1])
        pairs.append(Pair(query.id, reference.id, score=float(score)))
    return Answer(query.id, tuple(sorted(pairs, key=lambda pair: -pair.score)))
