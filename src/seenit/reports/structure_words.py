"""Duplicates as people read them."""

from pathlib import Path

from seenit.reports.words import clock, stretch
from seenit.structure.results import Copy, Related


def size(count: float) -> str:
    for unit in "B", "kB", "MB", "GB":
        if count < 999.95:
            return f"{count:.{unit != 'B':d}f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def facts(copy: Copy) -> str:
    """Such as "1920x1080, 1:13, 40.2 MB"."""
    parts = [f"{copy.width}x{copy.height}"] if copy.width else []
    return ", ".join([*parts, *([clock(copy.duration)] if copy.duration else []), size(copy.size)])


def source_of(related: Related) -> str:
    when = f"{stretch(related.start, related.end)} of " if related.end else ""
    sound = "; the sound doesn't match" if related.other_sound else ""
    return f"matches {when}{Path(related.source).name}, score {related.score:.2f}{sound}"
