"""Files that are whole or absent, whenever the process dies."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from seenit.media.walking import sha256

if TYPE_CHECKING:
    from filelock import BaseFileLock

PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
UNFINISHED = ".seenit-part"


def lock(folder: Path, name: str) -> "BaseFileLock":
    """Between threads and processes. The system frees it when its holder dies."""
    from filelock import FileLock  # Slow to load, and a check takes no lock.

    return FileLock(folder / f"{name}.lock", mode=PRIVATE_FILE)


def matches(path: Path, digest: str) -> bool:
    return path.is_file() and sha256(path) == digest


def sync_folder(path: Path) -> None:
    """Make its new names survive a power cut. Windows and some network shares have no way to."""
    if os.name == "posix":
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
        finally:
            os.close(folder)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        path.mkdir(PRIVATE_FOLDER, exist_ok=True)
        sync_folder(path.parent)


def publish(finished: Path, path: Path) -> None:
    finished.replace(path)
    sync_folder(path.parent)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    make_folder(path.parent)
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
