"""Jobs and index searches on a Dask cluster, through the same code as on one machine.

Workers read media, encoders and segments from shared storage; those files never change. They don't
open the catalogue, because SQLite's log is safe on one machine only: their queries travel to the
process that handed out the job.
"""

import asyncio
import contextlib
import hashlib
import logging
import pickle
import sqlite3
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError, ThreadPoolExecutor
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from seenit.errors import LibraryError, SeenitError, UnreadableError
from seenit.store.database import Database
from seenit.store.store import Store
from seenit.workers import PATIENCE, Workers

try:
    import distributed
except ImportError as error:
    raise SeenitError(
        'a cluster needs Dask: run `pip install ".[cluster]"` in a clone of seenit'
    ) from error

# Their methods have no annotations.
Client: Any = distributed.Client
Queue: Any = distributed.Queue

P = ParamSpec("P")
T = TypeVar("T")
SECONDS_TO_CONNECT = 10
SEARCH_ATTEMPTS = 4


def _client(address: str) -> Any:
    # It logs a traceback for each failure that it also raises.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)


def _gone(error: Exception) -> SeenitError:
    return SeenitError(f"the Dask scheduler has gone: {error}")


class _Rows:
    """As much of a cursor as a reader needs."""

    def __init__(self, rows: list[Any]) -> None:
        self._rows = iter(rows)

    def __iter__(self) -> Iterator[Any]:
        return self._rows

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int) -> list[Any]:
        return list(islice(self._rows, size))

    def fetchall(self) -> list[Any]:
        return list(self._rows)


class _DistantConnection:
    """As much of a connection as a reader needs. The real one closes when the job ends."""

    def __init__(self, ask: Callable[..., Any], folder: Path) -> None:
        self._ask = partial(ask, uuid.uuid4().hex, folder)
        self.in_transaction = False

    def execute(self, sql: str, values: Any = ()) -> _Rows:
        rows, self.in_transaction = self._ask(sql, values)
        return _Rows(rows)

    def rollback(self) -> None:
        if self.in_transaction:
            self.execute("ROLLBACK")


class _DistantDatabase(Database):
    def __init__(self, ask: Callable[..., Any], folder: Path) -> None:
        super().__init__(folder)
        self._ask, self.writable = ask, False

    def connect(self, read_only: bool = False) -> sqlite3.Connection:
        return cast(sqlite3.Connection, _DistantConnection(self._ask, self.folder))


async def _search_own_segments(search: Callable[..., T], calls: list[Any]) -> list[T]:
    return await asyncio.to_thread(lambda: [search(*call) for call in calls])


def owner(segment: str, workers: Iterable[str]) -> str:
    """Always the same worker, which so keeps it in memory, whoever else comes and goes."""
    return max(workers, key=lambda worker: hashlib.sha256(f"{segment} {worker}".encode()).digest())


def _spread(client: Any, search: Callable[..., T], calls: list[Any]) -> list[T]:
    """Not as tasks: every thread of the cluster may be taken by a check that waits for these."""
    answers: dict[int, T] = {}

    def ask(worker: str, numbers: list[int]) -> None:
        share = [calls[number] for number in numbers]
        # A worker that has died leaves its share to the next attempt.
        with contextlib.suppress(OSError):
            found = client.run(_search_own_segments, search, share, workers=[worker])
            answers.update(zip(numbers, found[worker], strict=True))

    for _ in range(SEARCH_ATTEMPTS):
        workers, shares = client.nthreads(), defaultdict(list)
        for number in set(range(len(calls))) - set(answers):
            shares[owner(calls[number][0].name, workers)].append(number)
        with ThreadPoolExecutor(len(shares)) as threads:
            list(threads.map(ask, shares, shares.values()))
        if len(answers) == len(calls):
            return [answers[number] for number in range(len(calls))]
    raise LibraryError("the cluster's workers could not search the index: see their logs")


_lasting_client = cache(_client)


def _in_process(address: str, desk: str, job: str, work: Callable[[], T]) -> T:
    """Runs in a worker's own process for jobs, as `work` would on one machine."""
    client, asking = _lasting_client(address), threading.Lock()
    questions, answers = Queue(desk, client), Queue(client=client)

    def ask(*question: object) -> Any:
        with asking:
            questions.put(pickle.dumps((answers.name, job, *question)))
            answer = pickle.loads(answers.get(timeout=PATIENCE))
        if isinstance(answer, Exception):
            raise answer
        return answer

    def open_store(folder: Path) -> Store:
        return Store(_DistantDatabase(ask, folder), partial(_spread, client))

    Store.stand_in = open_store
    with contextlib.closing(questions), contextlib.closing(answers):
        return work()


_processes = cache(Workers)


def _on_worker(desk: str, job: str, work: Callable[[], T]) -> T:
    """A decoder that crashes or hangs costs its file here too, and not the Dask worker."""
    worker = distributed.get_worker()
    processes = _processes(worker.state.nthreads)
    return processes.submit(_in_process, worker.scheduler.address, desk, job, work).result()


class Cluster(Executor):
    """`count` is how many jobs the cluster could run at once when it was reached."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.count: int = sum(client.nthreads().values())
        self._questions = Queue(client=client)
        self._running: dict[str, Future[Any]] = {}
        self._connections: dict[str, dict[str, sqlite3.Connection]] = {}
        self._answering = threading.Lock()
        self._desk = threading.Thread(target=self._serve, daemon=True)
        self._desk.start()

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        job = f"seenit-{uuid.uuid4().hex}"
        outcome: Future[T] = Future()
        self._connections[job] = {}
        # Wrapped, so that Dask doesn't look for tasks among the arguments.
        call = partial(_on_worker, self._questions.name, job, partial(fn, *args, **kwargs))
        try:
            task = self._client.submit(call, key=job)
        except distributed.client.ClosedClientError as error:
            raise _gone(error) from error
        self._running[job] = outcome
        task.add_done_callback(partial(self._settle, outcome))
        outcome.add_done_callback(lambda _: self._forget(job, task))
        return outcome

    def _settle(self, outcome: Future[Any], task: Any) -> None:
        with contextlib.suppress(InvalidStateError):  # It was cancelled.
            try:
                outcome.set_result(task.result())
            except distributed.KilledWorker:
                outcome.set_exception(UnreadableError("every worker that was given it died"))
            except SeenitError as error:
                outcome.set_exception(error)
            except Exception as error:
                outcome.set_exception(SeenitError(f"the cluster failed: {error!r}"))

    def _forget(self, job: str, task: Any) -> None:
        task.release()
        with self._answering:
            self._running.pop(job)
            for connection in self._connections.pop(job).values():
                connection.close()

    def _answer(self, job: str, session: str, folder: Path, sql: str, values: Any) -> object:
        with self._answering:
            try:
                connections = self._connections[job]
                if session not in connections:
                    connections[session] = Database(folder).connect(read_only=True)
                connection = connections[session]
                return connection.execute(sql, values).fetchall(), connection.in_transaction
            except Exception as error:
                return error

    def _serve(self) -> None:
        """Answer workers' queries of the catalogue, until `shutdown` or the scheduler's end."""
        try:
            while question := self._questions.get():
                name, *details = pickle.loads(question)
                with contextlib.closing(Queue(name, self._client)) as answers:
                    answers.put(pickle.dumps(self._answer(*details)))
        except Exception as error:
            for outcome in list(self._running.values()):
                with contextlib.suppress(InvalidStateError):
                    outcome.set_exception(_gone(error))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for outcome in list(self._running.values()):
            if cancel_futures or not wait:
                outcome.cancel()
            else:
                outcome.exception()
        if self._desk.is_alive():
            with contextlib.suppress(OSError):
                self._questions.put(b"", callback_timeout=SECONDS_TO_CONNECT)
                self._desk.join(SECONDS_TO_CONNECT)
                self._questions.close()
        self._client.close()


def connect(address: str) -> Cluster:
    """Reach a scheduler that has at least one worker. TLS comes from Dask's own configuration."""
    try:
        client = _client(address)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SeenitError(f"can't reach a Dask scheduler at {address}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
    except TimeoutError as error:
        client.close()
        raise SeenitError(f"the Dask scheduler at {address} has no workers") from error
    return Cluster(client)
