"""The queue. Only the disk says which jobs are unfinished, so a restart simply runs them."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from seenit.errors import SeenitError
from seenit.server.records import Record, Records
from seenit.workers import OnProgress

SIGNAL_SECONDS = 0.1
log = logging.getLogger(__name__)


class QueueFullError(SeenitError):
    pass


@dataclass(frozen=True)
class Ending:
    result: object
    error: str | None
    seconds: float

    @property
    def troubled(self) -> bool:
        return bool(self.error or getattr(self.result, "error", None))


@dataclass
class Place:
    """An unfinished job's place in the queue."""

    running: bool = False
    progress: float = 0.0
    left: Future[None] = field(default_factory=Future)

    def advance(self, done: float) -> None:
        self.progress = max(self.progress, min(done, 1.0))

    def release_waiters(self) -> None:
        with suppress(InvalidStateError):
            self.left.set_result(None)


class Runner:
    def __init__(
        self,
        records: Records,
        work: Callable[[Record, OnProgress], Ending],
        finish: Callable[[Record, Ending], None],
        threads: int,
        length: int,
    ) -> None:
        self._records, self._work, self._finish, self._length = records, work, finish, length
        self._threads = ThreadPoolExecutor(threads, "seenit-job")
        self._places: dict[str, Place] = {}
        self._lock = threading.Lock()
        self.stopping = threading.Event()

    def place(self, id: str) -> Place | None:
        return self._places.get(id)

    def ids(self) -> set[str]:
        with self._lock:
            return set(self._places)

    @contextmanager
    def admit(self) -> Iterator[str]:
        """Hold a place for a new job's id. The job starts if the block ends without an error."""
        id = secrets.token_hex(10)
        with self._lock:
            if len(self._places) >= self._length:
                raise QueueFullError(f"the queue is full ({self._length} jobs): try again soon")
            self._places[id] = Place()
        try:
            yield id
        except BaseException:
            self._leave(id)
            raise
        self._threads.submit(self._run, id)

    def resume(self) -> None:
        """Start the accepted jobs that aren't in hand, whatever the queue's length."""
        for id in self._records.unfinished():
            with self._lock:
                if id not in self._places:
                    self._places[id] = Place()
                    self._threads.submit(self._run, id)

    def _run(self, id: str) -> None:
        try:
            job, place = self._records.get(id), self._places[id]
            if not job or job.finished or self.stopping.is_set():
                return
            place.running = True
            ending = self._work(job, place.advance)
            # A signal to the process group kills the workers first. That is no fault of the file.
            if not (ending.troubled and self.stopping.wait(SIGNAL_SECONDS)):
                self._finish(job, ending)
        except Exception:
            log.exception("the job's result could not be stored", extra={"job": id})
        finally:
            self._leave(id)

    def _leave(self, id: str) -> None:
        with self._lock:
            place = self._places.pop(id)
        place.release_waiters()

    def stop(self) -> None:
        """Start nothing more, and answer those who wait. Their jobs finish after a restart."""
        self.stopping.set()
        with self._lock:
            places = list(self._places.values())
        for place in places:
            place.release_waiters()

    def join(self) -> None:
        self._threads.shutdown(cancel_futures=True)
