"""What each kind of job does. These run in the server's threads and decode nothing themselves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from seenit.analyses.dupes import Scan
from seenit.analyses.progress import stage
from seenit.analyses.recordings import Recordings
from seenit.analyses.repeats import READING, find_repeats
from seenit.analyses.shots import find_all
from seenit.analyses.style import Comparison, with_style
from seenit.batch import Batch
from seenit.boundaries.results import Shots
from seenit.errors import UnreadableError
from seenit.library import Library
from seenit.server.records import JobKind, Record
from seenit.server.text import plain
from seenit.settings import Policy
from seenit.types import Added, Result
from seenit.workers import OnProgress

OWN_LIBRARY = "library"


@dataclass(frozen=True)
class Task:
    job: Record
    library: Library
    policy: Policy
    on_progress: OnProgress


def workers_of(library: Library) -> dict[str, Any]:
    return {"jobs": library.cores, "device": library.device, "executor": library.executor}


def own_library(job: Record, lender: Library) -> Library:
    """A comparison's reference lives in the job's folder, and goes when the uploads do."""
    return Library(job.folder / OWN_LIBRARY, **workers_of(lender))


def _named(result: object, job: Record) -> Any:
    """A result with the callers' names for its files, in place of their paths on the server."""
    names = {str(path): file.name for path, file in zip(job.paths, job.files, strict=True)}

    def rename(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rename(item) for key, item in value.items()}
        return list(map(rename, value)) if isinstance(value, list) else names.get(value, value)

    return rename(plain(result))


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


def compare(task: Task) -> Comparison:
    job = task.job
    with own_library(job, task.library) as library:
        batch = Batch(job.paths[1], stage(task.on_progress, 0, 0.3))
        (added,) = library.add_all(batch, name=job.files[1].name)
        if added.error:
            raise UnreadableError(f"{added.reference}: {added.error}")
        result = _check(task, library, stage(task.on_progress, 0.3, 0.7))
        return with_style(library, result, job.paths[0], job.paths[1])[0]


def shots_of(
    job: Record, position: int, library: Library, on_progress: OnProgress | None = None
) -> Shots:
    batch = Batch(job.paths[position], on_progress)
    (found,) = find_all(batch, library.executor, library.cores)
    if found.status == "unreadable":
        raise UnreadableError(found.error)
    return replace(found, video=job.files[position].name)


def shots(task: Task) -> Shots:
    return shots_of(task.job, 0, task.library, task.on_progress)


def repeats(task: Task) -> object:
    job = task.job
    with Recordings(**workers_of(task.library)) as recordings:
        recordings.read(job.paths, stage(task.on_progress, 0, READING))
        groups = find_repeats(
            recordings, job.options["shortest"], stage(task.on_progress, READING, 1)
        )
    return _named({"groups": groups, "problems": recordings.problems}, job)


def duplicates(task: Task) -> object:
    job = task.job
    with Scan(job.folder / OWN_LIBRARY, **workers_of(task.library)) as scan:
        groups = scan.dupes(job.paths, on_progress=task.on_progress)
    return _named({"groups": groups, "problems": scan.problems}, job)


ANALYSES: dict[JobKind, Callable[[Task], object]] = {
    "check": check,
    "add": add,
    "compare": compare,
    "shots": shots,
    "repeats": repeats,
    "duplicates": duplicates,
}
