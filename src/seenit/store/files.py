"""Files that are whole or absent, whenever the process dies."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
UNFINISHED = ".seenit-part"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches(path: Path, sha256: str) -> bool:
    return path.is_file() and sha256_of(path) == sha256


def publish(finished: Path, path: Path) -> None:
    """Rename, so that the new name survives a power cut."""
    finished.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    path.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
    handle, name = tempfile.mkstemp(UNFINISHED, dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        publish(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)


def copy(source: Path, path: Path) -> None:
    with source.open("rb") as original, writing(path) as file:
        shutil.copyfileobj(original, file)
