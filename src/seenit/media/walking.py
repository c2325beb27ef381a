"""From the paths that a user gives to the files to read."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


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
    files = []
    for path in paths:
        if path.is_dir():
            files += [
                Found(p, p.stat().st_size, False) for p in sorted(path.rglob("*")) if p.is_file()
            ]
        elif path.exists():
            files.append(Found(path, path.stat().st_size, True))
        else:
            files.append(Found(path, 0, True, "no such file"))
    return Walk(files, 0)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
