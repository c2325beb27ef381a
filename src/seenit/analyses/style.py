"""Compare two files: whether one is in the other, and how alike they are made."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seenit.batch import PathLike
from seenit.errors import UnreadableError
from seenit.fingerprint import Similarity
from seenit.library import Library
from seenit.settings import Policy
from seenit.structure.results import Style
from seenit.types import Result


@dataclass(frozen=True)
class Comparison(Result):
    style: Style | None
    """None if the files have no feature in common, or the query can't be read."""


def _measure(first: Path, second: Path, threads: int) -> tuple[Style, Similarity] | None:
    from seenit.media.opening import open_media
    from seenit.structure.series import read_series
    from seenit.structure.style import Styles, step_for

    with open_media(first) as ours, open_media(second) as theirs:
        step = step_for(ours.duration, theirs.duration)
        series = read_series(ours, step, threads), read_series(theirs, step, threads)
    if series[0].keys().isdisjoint(series[1]):
        return None
    styles = Styles(*series)
    return styles.style(), styles.matrix(step)


def with_style(
    library: Library, result: Result, query: PathLike, reference: PathLike
) -> tuple[Comparison, Similarity | None]:
    """The result of a check with its style, and the matrix that the style was measured on."""
    paths = Path(query).absolute(), Path(reference).absolute()
    try:
        measured = library.executor.submit(_measure, *paths, library.cores).result()
    except UnreadableError:
        if result.status == "ok":
            raise
        measured = None
    style, matrix = measured or (None, None)
    return Comparison(**vars(result), style=style), matrix


def compare(
    query: PathLike, reference: PathLike, policy: Policy | None = None, **settings: Any
) -> Comparison:
    """Look for `reference` in `query`, with no library. `settings` are those of `Library`."""
    with Library.temporary(reference, **settings) as library:
        return with_style(library, library.check(query, policy), query, reference)[0]
