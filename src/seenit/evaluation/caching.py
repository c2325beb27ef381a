"""Work that is kept between runs, under a name that changes whenever its inputs do."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np

from seenit import __version__
from seenit.arrays import Floats


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii((__version__, *parts)).encode()).hexdigest()[:16]


def stamp(path: Path) -> str:
    """Changes when the file does, without reading it."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return digest(str(path.absolute()), status.st_size, status.st_mtime_ns)


def cached(folder: Path, path: Path, compute: Callable[[], Sequence[Floats]]) -> list[Floats]:
    """The arrays that `compute` makes of a file, from `folder` if it has made them before."""
    kept = folder / f"{stamp(path)}.npz"
    if not kept.exists():
        arrays = compute()
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(unfinished := folder / f"{uuid4()}.npz", *arrays)
        unfinished.replace(kept)
    with np.load(kept) as archive:
        return list(archive.values())
