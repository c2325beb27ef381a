"""From the paths that a user gives to the files to read."""

import hashlib
import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from seenit.errors import UnreadableError
from seenit.media.formats import has_media_name
from seenit.workers import report

NOT_A_FILE = "it is a pipe, a socket or a device, not a file"
BYTES_A_READ = 1 << 20


@dataclass(frozen=True)
class Found:
    path: Path
    size: int
    named: bool
    """Given by the user, so it must be answered for even if it isn't media."""
    error: str | None = None
    """Why it can't be read, where walking already shows that."""


@dataclass(frozen=True)
class Walk:
    files: list[Found]
    skipped: int
    """Entries in folders that can't be media, such as pipes."""


def walk(paths: Iterable[Path]) -> Walk:
    """Every file at or under `paths`, by name. Links are followed, and no folder is read twice."""
    files: dict[Path, Found] = {}
    entered: set[str] = set()
    skipped = 0
    for given in paths:
        # Linked folders wait, so that a folder is listed under its own name where it has one.
        pending, linked = [given], list[Path]()
        while pending or linked:
            path = pending.pop() if pending else linked.pop(0)
            named = path is given
            try:
                status = path.stat()
                if stat.S_ISREG(status.st_mode):
                    found = Found(path, status.st_size, named)
                elif stat.S_ISDIR(status.st_mode):
                    if (real := os.path.realpath(path)) not in entered:
                        entered.add(real)
                        for child in sorted(path.iterdir(), reverse=True):
                            is_linked = os.path.islink(child) and os.path.isdir(child)  # noqa: PTH112, PTH114
                            (linked if is_linked else pending).append(child)
                    continue
                elif named:
                    found = Found(path, 0, named, NOT_A_FILE)
                else:
                    skipped += 1
                    continue
            except OSError as error:
                if not named and _leads_nowhere(path, error) and not has_media_name(path):
                    skipped += 1
                    continue
                found = Found(path, 0, named, cause(error))
            if named or path not in files:
                files[path] = found
    return Walk(list(files.values()), skipped)


def _leads_nowhere(path: Path, error: OSError) -> bool:
    return not isinstance(error, PermissionError) and path.is_symlink()


def cause(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "no such file"
    words = error.strerror or str(error)
    return words[:1].lower() + words[1:]


def open_file(path: Path) -> BinaryIO:
    """Open a regular file to read. Opening a pipe would wait for ever."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            raise UnreadableError("it is a folder" if stat.S_ISDIR(mode) else NOT_A_FILE)
        return path.open("rb")
    except OSError as error:
        raise UnreadableError(cause(error)) from error


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with open_file(path) as file:
        try:
            while piece := file.read(BYTES_A_READ):
                digest.update(piece)
                report(0)
        except OSError as error:
            raise UnreadableError(cause(error)) from error
    return digest.hexdigest()
