"""An encoder on whole frames alone, less each query frame's bias (score normalisation)."""

from collections.abc import Iterator, Sequence

from seenit.evaluation.baselines import PICTURE_KINDS, encoder_of, nearest
from seenit.evaluation.benchmark import Query
from seenit.evaluation.running import Answer, Trial

KINDS = PICTURE_KINDS


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    return nearest(trial, queries, encoder_of(trial))
