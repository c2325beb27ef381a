"""Where an evaluation keeps its files, does its work and says how it is going."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from seenit.errors import SeenitError, UnreadableError
from seenit.evaluation.benchmark import Benchmark
from seenit.workers import OnProgress, Workers

Item = TypeVar("Item")
T = TypeVar("T")

QUEUED = 32
"""The same on every machine, since a survey that stops early must stop at the same file."""


@dataclass(frozen=True)
class Bench:
    folder: Path
    """Absolute."""
    workers: Workers
    device: str = "cpu"
    progress: Callable[[str], AbstractContextManager[OnProgress]] = lambda title: nullcontext(
        lambda done: None
    )
    say: Callable[[str], None] = lambda message: None

    def __post_init__(self) -> None:
        is_ours = (self.cache / "CACHEDIR.TAG").exists() or Benchmark.is_at(self.folder)
        if not is_ours and self.folder.exists() and any(self.folder.iterdir()):
            raise SeenitError(
                f"{self.folder} has other files in it: choose a new folder with --out"
            )
        self.cache.mkdir(parents=True, exist_ok=True)
        # The standard mark of a folder that backups may skip.
        (self.cache / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    def each(
        self, title: str, job: Callable[..., T], items: Iterable[Item], count: int, *args: Any
    ) -> Iterator[tuple[Item, T | UnreadableError]]:
        """Call `job(item, *args)` in the workers, in order. A bad file yields its error."""
        waiting: deque[tuple[Item, Future[T]]] = deque()

        def started() -> Iterator[tuple[Item, Future[T]]]:
            for item in items:
                waiting.append((item, self.workers.submit(job, item, *args)))
                if len(waiting) >= QUEUED:
                    yield waiting.popleft()
            yield from waiting

        with self.progress(title) as advance:
            for done, (item, future) in enumerate(started(), 1):
                try:
                    outcome: T | UnreadableError = future.result()
                except UnreadableError as error:
                    outcome = error
                advance(done / count)
                yield item, outcome
