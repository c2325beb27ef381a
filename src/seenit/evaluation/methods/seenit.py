"""seenit itself: every reference in one library, and `check` on each query."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from seenit.batch import Batch
from seenit.evaluation.benchmark import SOUGHT, Pair, Query
from seenit.evaluation.running import Answer, Trial
from seenit.library import Library
from seenit.settings import Policy
from seenit.types import Result

KINDS = tuple(SOUGHT)
CALIBRATED = True


def search(trial: Trial, queries: Sequence[Query]) -> Iterator[Answer]:
    bench, workers = trial.bench, trial.bench.workers
    with Library(
        trial.folder / "library",
        encoder=trial.file,
        jobs=workers.count,
        device=bench.device,
        executor=workers,
    ) as library:
        names = _register(library, trial)
        ids = defaultdict(list)
        for query in queries:
            ids[query.path].append(query.id)
        with bench.progress("Checking") as advance:
            for result in library.check_all(Batch(list(ids), advance), Policy(min_score=0)):
                yield from (_answer(id, result, names) for id in ids[Path(result.query)])


def _register(library: Library, trial: Trial) -> dict[str, list[str]]:
    """The benchmark's ids for each of the library's, which keeps equal files once."""
    in_library = {}
    with trial.bench.progress("Registering") as advance:
        for added in library.add_all(Batch([one.path for one in trial.references], advance)):
            in_library[Path(added.reference)] = added.id
            if added.error:
                trial.bench.say(f"{added.reference}: {added.error}")
    names = defaultdict(list)
    for one in trial.references:
        names[in_library[one.path] or ""].append(one.id)
    return names


def _answer(query: str, result: Result, names: dict[str, list[str]]) -> Answer:
    matches = [(name, match) for match in result.matches for name in names[match.id]]
    pairs = tuple(
        Pair(
            query,
            name,
            *(segment.query_start, segment.query_end, segment.ref_start, segment.ref_end),
            speed=segment.speed,
            mirrored=segment.mirrored,
            score=match.score,
        )
        for name, match in matches
        for segment in match.segments
    )
    reasons = tuple((name, "; ".join(match.reasons)) for name, match in matches)
    return Answer(query, pairs, reasons, result.error)
