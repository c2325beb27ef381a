"""Another tool's answers, from a file in DISC21's or VSC2022's layout."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from seenit.errors import SeenitError
from seenit.evaluation.benchmark import SOUGHT, Query
from seenit.evaluation.datasets import read_pairs
from seenit.evaluation.running import Answer, Trial

KINDS = tuple(SOUGHT)


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    if trial.file is None:
        raise SeenitError("this method needs a file: --method predictions:FILE.csv")
    known, by_query = {one.id for one in trial.references}, defaultdict(list)
    for pair in sorted(read_pairs(trial.file, "score"), key=lambda pair: -pair.score):
        if pair.reference not in known:
            raise SeenitError(f"{trial.file}: the benchmark has no reference {pair.reference}")
        by_query[pair.query].append(pair)
    return (Answer(query.id, tuple(by_query[query.id])) for query in queries)
