"""Progress and problems of analyses that take several passes."""

import warnings
from collections.abc import Iterable

from seenit.structure.results import Problem
from seenit.workers import OnProgress


def stage(on_progress: OnProgress | None, start: float, end: float) -> OnProgress:
    """Reports one pass as its part of the whole job."""
    return lambda done: on_progress(start + done * (end - start)) if on_progress else None


def warn_of(problems: Iterable[Problem]) -> None:
    for problem in problems:
        warnings.warn(f"{problem.file}: {problem.error}", stacklevel=3)
