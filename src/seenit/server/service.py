"""A running server, less the HTTP: its library, its state and its background work."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from filelock import Timeout

from seenit.errors import SeenitError
from seenit.library import Library
from seenit.server.analyses import ANALYSES, Task
from seenit.server.audit import Actor, Audit
from seenit.server.limits import Limits
from seenit.server.metrics import Metrics
from seenit.server.records import Record, Records
from seenit.server.retention import Retention
from seenit.server.reviews import Reviews
from seenit.server.runner import Ending, Runner
from seenit.server.state import State
from seenit.server.text import plain
from seenit.server.tokens import Tokens
from seenit.settings import Policy
from seenit.store.files import lock
from seenit.types import Added, Reference, Result
from seenit.workers import OnProgress

SWEEP_SECONDS = 60
QUICK_VIEWERS, SLOW_VIEWERS = 2, 1
"""Workers for a few pictures, and for whatever reads a whole upload again."""
UNEXPECTED = "something went wrong in the server: its log has the cause"
log = logging.getLogger(__name__)


class Service:
    def __init__(self, library: Library, policy: Policy, limits: Limits) -> None:
        library.create()
        self.library, self.policy, self.limits = library, policy, limits
        self.viewer = Library(
            library.path, jobs=QUICK_VIEWERS + SLOW_VIEWERS, device=library.device
        )
        """Workers of its own, so that a moderator never waits behind the queue."""
        self.state = State(library.path)
        self.tokens, self.audit = Tokens(self.state), Audit(self.state)
        self.records, self.reviews = Records(self.state), Reviews(self.state)
        self.retention = Retention(self.state, library, limits)
        self.runner = Runner(self.records, self._work, self._finish, library.cores, limits.queue)
        self.metrics = Metrics(
            queued=lambda: len(self.runner.ids()),
            references=lambda: len(library),
            open_reviews=lambda: self.reviews.page("open", None, 0, 0)[1],
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run jobs and sweep until the block ends, which also closes the library."""
        with ExitStack() as stack:
            try:
                stack.enter_context(lock(self.state.folder, "server").acquire(timeout=2))
            except Timeout:
                raise SeenitError(f"another server is using {self.library.path}") from None
            keeper = threading.Thread(target=self._keep_house, name="seenit-sweep")
            keeper.start()
            try:
                yield
            finally:
                self.runner.stop()
                keeper.join()
                self.library.executor.shutdown(cancel_futures=True)
                self.runner.join()
                self.viewer.close()
                self.library.close()
                self.state.close()

    def _keep_house(self) -> None:
        while not self.runner.stopping.is_set():
            try:
                self.runner.resume()
                self.retention.sweep(self.runner.ids)
            except Exception:
                log.exception("the sweep failed")
            self.runner.stopping.wait(SWEEP_SECONDS)

    def explain(self, error: SeenitError, job: Record | None = None) -> str:
        """An error's message, without the server's paths."""
        message = plain(str(error))
        for path, file in zip(job.paths, job.files, strict=True) if job else ():
            message = message.replace(str(path), file.name)
        for path in self.library.path.resolve(), self.library.path:
            message = message.replace(f"at {path} ", "").replace(f"{path} ", "")
            message = message.replace(str(path), "the library")
        return str(message)

    def _work(self, job: Record, on_progress: OnProgress) -> Ending:
        started, result, problem = time.monotonic(), None, None
        try:
            result = ANALYSES[job.kind](Task(job, self.library, self.policy, on_progress))
        except SeenitError as error:
            problem = self.explain(error, job)
        except Exception:
            problem = UNEXPECTED
            if not self.runner.stopping.is_set():
                log.exception("the job failed", extra={"job": job.id})
        return Ending(result, problem, time.monotonic() - started)

    def _finish(self, job: Record, ending: Ending) -> None:
        result = ending.result if isinstance(ending.result, Result) else None
        verdict = result.verdict if result else None
        period = timedelta()
        with self.state.writing():
            if self.records.finish(job.id, ending.result, verdict, ending.error):
                if job.kind == "check":
                    self.reviews.enter(job, result)
                if isinstance(ending.result, Added):
                    self._note_addition(job, ending.result)
                if period := self.retention.period(job):
                    self.retention.keep(job, period)
        if not period:
            self.retention.delete_folder(job.id)
        ended = "failed" if ending.error else verdict or "done"
        self.metrics.job(job.kind, ended, ending.seconds)
        facts = {"job": job.id, "kind": job.kind, "ended": ended, "seconds": ending.seconds}
        log.info("job", extra=facts)

    def _note_addition(self, job: Record, added: Added) -> None:
        if added.status in ("added", "partial"):
            actor, file = Actor(job.owner_name, job.owner), job.files[0]
            self.retention.mark_reference(file.sha256, True)
            self.audit.record(
                actor, "add_reference", file.name, sha256=file.sha256, reference=added.id
            )

    def remove(self, reference: Reference, actor: Actor, *, keep_bytes: bool = False) -> None:
        """Forget a reference, with the uploads that show it.

        `keep_bytes` spares the upload that it was made from, when a decision is undone.
        """
        if keep_bytes:
            self.retention.mark_reference(reference.sha256, False)
        self.library.remove(reference.id)
        name, id = plain(reference.reference), reference.id
        self.audit.record(actor, "remove_reference", name, sha256=reference.sha256, reference=id)
        self.retention.forget(id)
        if not keep_bytes:
            self.retention.forget_bytes(reference.sha256)
