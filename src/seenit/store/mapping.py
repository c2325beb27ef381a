"""The files that this process has mapped into memory, each with what was read from it.

A mapped file keeps its room on the disk when it is deleted, and Windows won't delete it at all.
"""

import mmap
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

_mapped: dict[Path, tuple[Any, mmap.mmap]] = {}
_lock = threading.Lock()


def mapped(path: Path, read: Callable[[mmap.mmap], Any]) -> tuple[Any, mmap.mmap]:
    """What `read` makes of the file, and its memory, which must be held while that is used."""
    with _lock:
        if path not in _mapped:
            for deleted in [other for other in _mapped if not other.exists()]:
                del _mapped[deleted]
            with path.open("rb") as file:
                memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            _mapped[path] = read(memory), memory
        return _mapped[path]


def release(folder: Path) -> None:
    """Unmap the files under a folder, once those who are using them have finished."""
    with _lock:
        for path in [path for path in _mapped if path.is_relative_to(folder)]:
            del _mapped[path]
