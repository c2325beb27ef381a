"""seenit: register videos, images and sound, and find them again in any upload."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seenit.errors import LibraryError, SeenitError, UnreadableError
from seenit.settings import Policy
from seenit.types import Added, Collection, Match, Reference, Result, Segment, Span

if TYPE_CHECKING:
    from seenit.analyses.dupes import dupes
    from seenit.analyses.programmes import programmes
    from seenit.analyses.repeats import repeats
    from seenit.analyses.shots import shots
    from seenit.analyses.style import compare
    from seenit.library import Library

__version__ = "0.2.0"
__all__ = [
    "Added",
    "Collection",
    "Library",
    "LibraryError",
    "Match",
    "Policy",
    "Reference",
    "Result",
    "SeenitError",
    "Segment",
    "Span",
    "UnreadableError",
    "compare",
    "dupes",
    "programmes",
    "repeats",
    "shots",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "Library": "library",
    "compare": "analyses.style",
    "dupes": "analyses.dupes",
    "programmes": "analyses.programmes",
    "repeats": "analyses.repeats",
    "shots": "analyses.shots",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seenit' has no attribute {name!r}")
    return getattr(import_module(f"seenit.{_HOMES[name]}"), name)
