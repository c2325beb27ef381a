"""What each kind of job does. These run in the server's threads and decode nothing themselves."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from seenit.batch import Batch
from seenit.errors import UnreadableError
from seenit.library import Library
from seenit.server.records import JobKind, Record
from seenit.settings import Policy
from seenit.types import Added, Result
from seenit.workers import OnProgress


@dataclass(frozen=True)
class Task:
    job: Record
    library: Library
    policy: Policy
    on_progress: OnProgress


def own_library(job: Record, lender: Library) -> Library:
    """A comparison's reference lives in the job's folder, and goes when the uploads do."""
    folder = job.folder / "library"
    return Library(folder, jobs=lender.cores, device=lender.device, executor=lender.executor)


def _check(task: Task, library: Library, on_progress: OnProgress) -> Result:
    policy = replace(task.policy, min_score=task.job.options.get("min_score"))
    result = library.check(task.job.paths[0], policy, on_progress)
    return replace(result, query=task.job.files[0].name)


def check(task: Task) -> Result:
    return _check(task, task.library, task.on_progress)


def add(task: Task) -> Added:
    job = task.job
    batch = Batch(job.paths[0], task.on_progress)
    (added,) = task.library.add_all(batch, name=job.files[0].name, **job.options)
    return added


def compare(task: Task) -> Result:
    job = task.job
    with own_library(job, task.library) as library:
        batch = Batch(job.paths[1], lambda done: task.on_progress(done / 2))
        (added,) = library.add_all(batch, name=job.files[1].name)
        if added.error:
            raise UnreadableError(f"{added.reference}: {added.error}")
        return _check(task, library, lambda done: task.on_progress((1 + done) / 2))


ANALYSES: dict[JobKind, Callable[[Task], object]] = {
    "check": check,
    "add": add,
    "compare": compare,
}
