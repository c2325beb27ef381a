"""The region paper's experiment at a size that one core can train."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from rows._media import split
from seenit.evaluation.caching import digest
from seenit.evaluation.metrics import confusion, curve, mean_ap
from seenit.training.region.footage import Footage, fit_describer
from seenit.training.region.generated import Cut, Generated, joined, overlap, retimed
from seenit.training.region.network import RegionNetwork
from seenit.training.region.recipe import Recipe
from seenit.training.region.sequences import Videos, padded, plain_chamfer
from seenit.training.region.train import train

RECIPE = Recipe(
    size=96,
    dimensions=32,
    frames=18,
    frames_a_file=32,
    copies=3,
    epochs=3,
    batch=16,
    learning_rate=1e-3,
    anneal=True,
    cann_rate=0.03,
)
STILLS = 600
"""Few of the videos may be trained on, so stills add scenes."""
QUERIES, COPIES, FRAMES = 100, 2, 8
PAIRS_A_BATCH = 32


@dataclass(frozen=True)
class Retrieval:
    """As in FIVR: each query is an original, to be found among edited copies of all the videos."""

    queries: list
    database: list
    is_true: np.ndarray

    @classmethod
    def of(cls, footage: Footage, sources: list[int]) -> "Retrieval":
        dice = Random(0)
        sources = dice.sample(sources, len(sources))
        asked = sources[: min(QUERIES, len(sources) * 2 // 3)]

        def whole(source: int, version: int) -> Cut:
            frames = min(FRAMES, footage.lengths[source])
            return Cut(source, version, 0, frames, frames)

        queries, database = [[whole(source, 0)] for source in asked], []
        for source, version in ((s, v) for s in asked for v in range(1, COPIES + 1)):
            cuts = [retimed(whole(source, version), FRAMES * 2, dice)]
            if dice.random() < 0.5:
                filler = whole(dice.choice(sources[len(asked) :]), dice.randint(0, COPIES))
                cuts.insert(dice.randint(0, 1), filler)
            database.append(cuts)
        database.sort(key=lambda cuts: sum(cut.length for cut in cuts))
        is_true = np.array([[overlap(query, one) > 0 for one in database] for query in queries])
        videos = ([joined(footage, cuts) for cuts in side] for side in (queries, database))
        return cls(*videos, is_true)

    @torch.no_grad()
    def _scores(
        self, encode: Callable[[Videos], Videos], compare: Callable[[Videos, Videos], Tensor]
    ) -> np.ndarray:
        batches = [
            encode(padded(self.database[start : start + PAIRS_A_BATCH], FRAMES * 3))
            for start in range(0, len(self.database), PAIRS_A_BATCH)
        ]
        rows = []
        for query in (encode(padded([one], FRAMES)) for one in self.queries):
            repeated = [
                [part.expand(len(b.mask), *part.shape[1:]) for part in query] for b in batches
            ]
            rows.append(
                torch.cat([compare(Videos(*q), b) for q, b in zip(repeated, batches, strict=True)])
            )
        return torch.stack(rows).numpy()

    def figures(self, network: RegionNetwork | None) -> dict[str, float]:
        """Of plain Chamfer similarity where there is no network."""
        if network is None:
            scores = self._scores(lambda videos: videos, plain_chamfer)
        else:
            network.cpu()
            scores = self._scores(network.encode, lambda *pair: network.compare(*pair).similarity)
        truth = list(map(tuple, np.argwhere(self.is_true).tolist()))
        counts = confusion(scores[self.is_true], scores[~self.is_true], RECIPE.threshold)
        figures = {
            "mAP": mean_ap(dict(np.ndenumerate(scores)), truth),
            "uAP": curve(scores, self.is_true).average_precision,
            **{name: getattr(counts, name) for name in ("precision", "recall", "f1", "accuracy")},
        }
        return {name: round(value, 4) for name, value in figures.items()}


def prepare(media: Path, work: Path) -> tuple[Footage, Retrieval]:
    """Footage to train on, and a retrieval task on groups that training never sees."""
    (videos, unseen), (stills, _) = split(media, "video"), split(media, "image")
    files = videos + Random(0).sample(stills, min(STILLS, len(stills)))
    describer = fit_describer(files, RECIPE, work / "region")
    footage = Footage(files, describer, RECIPE, RECIPE.copies, work / "region" / "training")
    short = replace(RECIPE, frames_a_file=FRAMES)
    test = Footage(unseen, describer, short, COPIES, work / "region" / "unseen")
    return footage, Retrieval.of(test, list(range(len(test))))


@cache
def _triplets(footage: Footage) -> Generated:
    return Generated(footage, range(len(footage)), RECIPE.frames)


def trained(footage: Footage, recipe: Recipe, work: Path) -> RegionNetwork:
    return train(_triplets(footage), None, recipe, work / "region" / f"{digest(recipe)}.pt")[0]
