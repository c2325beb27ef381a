"""Run a method on a benchmark, keeping each answer as it comes."""

import importlib
import json
import pkgutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import seenit
from seenit.errors import SeenitError
from seenit.evaluation import methods
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import SOUGHT, Benchmark, Pair, Query, Registered
from seenit.evaluation.caching import digest, stamp

RANKED_A_TRUE_PAIR = 20
PACKAGE = Path(seenit.__file__).parent
NOT_MATCHING = ("cli", "server", "training", "reports", "structure")
"""Parts of the package whose changes can't change an answer."""


@dataclass(frozen=True)
class Answer:
    query: str
    pairs: tuple[Pair, ...] = ()
    """Best first. A reference may come several times, once for each segment."""
    reasons: tuple[tuple[str, str], ...] = ()
    """A reference and the method's words on it."""
    error: str | None = None


@dataclass(frozen=True)
class Trial:
    """What a method is given."""

    bench: Bench
    references: tuple[Registered, ...]
    file: Path | None
    folder: Path
    """For its own files. The same folder means the same references, code and `file`."""
    depth: int
    """How many references are worth ranking for each query."""

    def sought_by(self, kind: str) -> list[Registered]:
        return [one for one in self.references if one.kind == SOUGHT[kind]]


@dataclass(frozen=True)
class Method:
    name: str
    file: Path | None = None

    @classmethod
    def parse(cls, text: str) -> "Method":
        """From `NAME` or `NAME:FILE`."""
        name, _, file = text.partition(":")
        names = [module.name for module in pkgutil.iter_modules(methods.__path__)]
        if name not in names:
            raise SeenitError(f"there is no method {name!r}: choose from {', '.join(names)}")
        if file and not Path(file).is_file():
            raise SeenitError(f"{file}: no such file")
        return cls(name, Path(file).absolute() if file else None)

    @property
    def label(self) -> str:
        return f"{self.name}-{self.file.stem}" if self.file else self.name

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"{methods.__name__}.{self.name}")

    @property
    def calibrated(self) -> bool:
        return getattr(self.module, "CALIBRATED", False)


@cache
def _code() -> str:
    """Changes with seenit's code and models, so that no answer outlives what gave it."""
    files = sorted(path for ending in ("py", "onnx") for path in PACKAGE.rglob(f"*.{ending}"))
    return digest([stamp(f) for f in files if f.relative_to(PACKAGE).parts[0] not in NOT_MATCHING])


def run(method: Method, benchmark: Benchmark, bench: Bench) -> dict[str, Answer]:
    """The answers to the queries that the method takes, by query."""
    queries = [query for query in benchmark.queries if query.kind in method.module.KINDS]
    for listed in (*benchmark.references, *queries):
        assert isinstance(listed, Registered | Query)
        if not listed.path.is_file():
            raise SeenitError(f"{listed.path} is missing: it has moved, or the build was stopped")
    true_pairs = Counter(query for query, _ in {pair.key for pair in benchmark.truth})
    depth = RANKED_A_TRUE_PAIR * max(2, *true_pairs.values(), 0)
    references = [(one.id, stamp(one.path)) for one in benchmark.references]
    key = digest(_code(), method.file and stamp(method.file), references, depth, bench.device)
    trial = Trial(
        bench, benchmark.references, method.file, bench.cache / f"{method.name}-{key}", depth
    )
    trial.folder.mkdir(exist_ok=True)

    log = trial.folder / "answers.jsonl"
    stamps = {query.id: stamp(query.path) for query in queries}
    answers = _recalled(log, stamps)
    if waiting := [query for query in queries if query.id not in answers]:
        with log.open("a", encoding="utf-8", buffering=1) as file:
            for answer in method.module.search(trial, waiting):
                answers[answer.query] = answer
                # The line break comes first, to end a line that a stopped run left unfinished.
                file.write("\n" + json.dumps([stamps[answer.query], asdict(answer)]))
    return answers


def _recalled(log: Path, stamps: dict[str, str]) -> dict[str, Answer]:
    answers = {}
    for line in log.read_bytes().splitlines() if log.exists() else ():
        try:
            stamped, kept = json.loads(line)
        except ValueError:
            continue
        # A failure may have been the machine's, so it gets another try.
        if stamps.get(kept["query"]) == stamped and not kept["error"]:
            pairs = tuple(Pair(**pair) for pair in kept["pairs"])
            answers[kept["query"]] = Answer(
                kept["query"], pairs, tuple(map(tuple, kept["reasons"]))
            )
    return answers


def judged(benchmark: Benchmark, answers: Sequence[Answer]) -> list[Pair]:
    return [pair for answer in answers for pair in answer.pairs if benchmark.counts(pair)]
