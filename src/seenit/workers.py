"""Jobs in processes of their own, so that a decoder that crashes or hangs costs one file.

`multiprocessing` would import the user's script again in each worker, and one dead worker breaks
a `ProcessPoolExecutor` for every job in it.
"""

import contextlib
import importlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, ParamSpec, TypeVar

from seenit.errors import SeenitError, UnreadableError

P = ParamSpec("P")
T = TypeVar("T")
OnProgress = Callable[[float], None]

PATIENCE = 120.0
"""Seconds that a job may go without reporting progress before it counts as hung."""
SECONDS_A_REPORT = 0.1
# Jobs share the cores out themselves, and idle BLAS threads spin.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "VECLIB_MAXIMUM_THREADS"],
    "1",
)
# Otherwise glibc hands each frame's memory back to the system, and faults it in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
"""A container sees all of its host's cores, and this says how much of their time it may use."""


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = map(int, CPU_QUOTA.read_bytes().split())
    except (OSError, ValueError):
        return count or 1
    return min(count or 1, math.ceil(quota / period))


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _relay(pipe: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Pass on messages until the other side goes away, and then None."""
    try:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(pipe))
    finally:
        inbox.put(None)


class _Process:
    def __init__(self, *modules: str) -> None:
        # Imports ignore an entry that isn't a string, such as a `Path`.
        folders = [entry for entry in sys.path if isinstance(entry, str)]
        start = f"import sys; sys.path[:] = {folders!a}; import seenit.workers as w; w.serve()"
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(
            [sys.executable, "-c", start, *modules],
            stdin=pipe,
            stdout=pipe,
            env=os.environ | ONE_THREAD | KEEP_MEMORY,
        )
        self.inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(self.child.stdout, self.inbox), daemon=True).start()

    def call(self, job: object, on_progress: OnProgress | None, patience: float) -> Any:
        try:
            tag, value = self._answer(job, on_progress, patience)
        except BaseException:
            # If it went on, its answer would be taken for the next job's.
            self.stop()
            raise
        if tag == "error":
            raise value
        return value

    def _answer(self, job: object, on_progress: OnProgress | None, patience: float) -> Any:
        assert self.child.stdin
        # Writing to a dead process is a broken pipe, or on Windows an invalid argument.
        with contextlib.suppress(OSError):
            _send(self.child.stdin, job)
        try:
            while message := self.inbox.get(timeout=patience):
                tag, value = message
                if tag != "progress":
                    return message
                if on_progress:
                    on_progress(value)
        except queue.Empty:
            raise UnreadableError(f"reading it made no progress for {patience:g} s") from None
        self.stop()
        raise UnreadableError(f"the decoder crashed on it (exit code {self.child.returncode})")

    def stop(self) -> None:
        assert self.child.stdin
        self.child.kill()
        self.child.wait()
        with contextlib.suppress(OSError):
            self.child.stdin.close()


def _stop_all(processes: set[_Process]) -> None:
    for process in list(processes):
        process.stop()


class Workers(Executor):
    """Up to `count` processes, each started when first needed and then kept warm."""

    def __init__(self, count: int | None = None, patience: float = PATIENCE) -> None:
        self.count = count or cores()
        self._patience = patience
        self._threads = ThreadPoolExecutor(self.count)
        self._idle: queue.LifoQueue[_Process] = queue.LifoQueue()
        self._processes: set[_Process] = set()
        self._stop = weakref.finalize(self, _stop_all, self._processes)

    def start(self, *modules: str) -> None:
        """Have a first process import what a job will need, while the caller gets that ready."""
        if not self._processes:
            self._processes.add(process := _Process(*modules))
            self._idle.put(process)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self.watch(None, fn, *args, **kwargs)

    def watch(
        self, on_progress: OnProgress | None, fn: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        """`submit`, hearing what the job passes to `report`."""
        return self._threads.submit(self._run, (fn, args, kwargs), on_progress)

    def _run(self, job: object, on_progress: OnProgress | None) -> Any:
        process = self._take()
        try:
            return process.call(job, on_progress, self._patience)
        finally:
            self._idle.put(process)

    def _take(self) -> _Process:
        with contextlib.suppress(queue.Empty):
            while (process := self._idle.get_nowait()).child.poll() is not None:
                process.stop()
                self._processes.discard(process)
            return process
        self._processes.add(process := _Process())
        return process

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, running jobs are stopped too."""
        self._threads.shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        self._stop()


_outbox: IO[bytes] | None = None
_last_report = 0.0


def report(done: float) -> None:
    """Say what share of the job is done, which also shows that it hasn't hung."""
    global _last_report
    if _outbox and time.monotonic() - _last_report > SECONDS_A_REPORT:
        _last_report = time.monotonic()
        _send(_outbox, ("progress", done))


def serve() -> None:
    """A worker's main loop. It ends with its parent, even in the middle of a job."""
    global _outbox
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must not land among the messages.
    _outbox = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, NumPy's import hangs for as long as another thread is reading standard input.
    inbox = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            _relay(inbox, jobs)
        except Exception:
            traceback.print_exc()
        os._exit(0)

    # Before listening, as unpickling a job would import on a second thread.
    for module in sys.argv[1:]:
        importlib.import_module(module)
    threading.Thread(target=listen).start()
    while job := jobs.get():
        function, args, kwargs = job
        try:
            _send(_outbox, ("result", function(*args, **kwargs)))
        except SeenitError as error:
            _send(_outbox, ("error", error))
        except Exception as error:
            failure = UnreadableError(f"it could not be processed: {type(error).__name__}: {error}")
            failure.add_note(traceback.format_exc())
            _send(_outbox, ("error", failure))
