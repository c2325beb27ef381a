"""Find a reference without mistaking a library in trouble for one that lacks it."""

from seenit.library import Library
from seenit.types import Reference


def find_reference(library: Library, id: str) -> Reference | None:
    store = library.store
    key = store.database.value("SELECT key FROM refs WHERE id = ?", id)
    return None if key is None else store.by_key(key)
