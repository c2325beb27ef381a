"""seenit: register videos, images and sound, and find them again in any upload."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seenit.errors import LibraryError, SeenitError, UnreadableError
from seenit.settings import Policy
from seenit.types import Added, Collection, Match, Reference, Result, Segment, Span

if TYPE_CHECKING:
    from seenit.library import Library, compare

__version__ = "0.1.0"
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
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {"Library": "seenit.library", "compare": "seenit.library"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seenit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
