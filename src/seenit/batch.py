"""Many files through the workers: in order, with bounded memory, and with progress."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from seenit.errors import NotMediaError, UnreadableError
from seenit.media.walking import Found, walk
from seenit.workers import OnProgress, Workers

T = TypeVar("T")
PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

QUEUED_A_CORE = 8
"""How far short files may run ahead of a long one, whose result has to come first."""


class Batch:
    """The files under some paths. `skipped` counts those in folders that aren't media."""

    def __init__(self, paths: Paths, on_progress: OnProgress | None = None) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        found = walk(map(Path, listed))
        self.files, self.skipped = found.files, found.skipped
        self._on_progress = on_progress
        self._bytes_done = 0
        self._running: dict[Found, float] = {}

    @cached_property
    def _bytes(self) -> int:
        return sum(file.size for file in self.files) or 1

    def _advance(self, file: Found, done: float) -> None:
        self._running[file] = done * file.size
        if self._on_progress:
            self._on_progress((self._bytes_done + sum(list(self._running.values()))) / self._bytes)

    def run(
        self, executor: Executor, cores: int, job: Callable[..., T], *args: Any
    ) -> Iterator[tuple[Path, T | UnreadableError]]:
        """Call `job(path, threads, *args)` on each file. A bad file yields its error."""
        waiting: deque[tuple[Found, Future[T]]] = deque()

        def start(file: Found) -> Future[T]:
            if file.error:
                refused: Future[T] = Future()
                refused.set_exception(UnreadableError(file.error))
                return refused
            # A file that is most of the batch gets most of the cores.
            call = file.path.absolute(), max(1, round(cores * file.size / self._bytes)), *args
            if isinstance(executor, Workers):
                return executor.watch(lambda done: self._advance(file, done), job, *call)
            return executor.submit(job, *call)

        def finish() -> Iterator[tuple[Path, T | UnreadableError]]:
            file, future = waiting.popleft()
            # On Windows, Ctrl-C doesn't end a wait that has no timeout.
            while not future.done():
                wait([future], timeout=0.5)
            try:
                outcome: T | UnreadableError = future.result()
            except UnreadableError as error:
                outcome = error
            self._advance(file, 1)
            self._running.pop(file, None)
            self._bytes_done += file.size
            if isinstance(outcome, NotMediaError) and not file.named:
                self.skipped += 1
            else:
                yield file.path, outcome

        try:
            for file in self.files:
                waiting.append((file, start(file)))
                if len(waiting) >= getattr(executor, "count", cores) * QUEUED_A_CORE:
                    yield from finish()
            while waiting:
                yield from finish()
        finally:
            for _, future in waiting:
                future.cancel()
