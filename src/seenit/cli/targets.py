"""Paths that a command writes to. They are judged before the work, which may take hours."""

import os
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path

from seenit.cli import parsing
from seenit.errors import SeenitError
from seenit.media.formats import has_media_name, is_text

HEAD = 1024


def is_folder(path: Path) -> bool:
    """Of an option that takes a file or a folder."""
    return path.is_dir() or not path.suffix


def _file(text: str) -> Path:
    if (path := parsing.path(text)).is_dir():
        raise ArgumentTypeError(f"{text} is a folder")
    if not path.parent.is_dir():
        raise ArgumentTypeError(f"the folder of {text} doesn't exist")
    return _writable(path)


def _writable(path: Path) -> Path:
    existing = next(each for each in (path, *path.absolute().parents) if each.exists())
    if existing != path and not existing.is_dir():
        raise ArgumentTypeError(f"{existing} is not a folder")
    if not os.access(existing, os.W_OK):
        raise ArgumentTypeError(f"{existing} can't be written to")
    return path


def _no_media(path: Path) -> Path:
    """`--edl a.ts b.ts`, with the option's value left out, must not overwrite a recording."""
    if has_media_name(path) and not path.is_dir():
        raise ArgumentTypeError(f"{path} is named like a media file, and this would write over it")
    if path.is_file():
        with path.open("rb") as file:
            if not is_text(file.read(HEAD)):
                raise ArgumentTypeError(f"{path} is not a text file, and this would write over it")
    return path


def file_or_folder(text: str) -> Path:
    """The command makes the folders that are missing."""
    if is_folder(path := parsing.path(text)) and path.is_file():
        raise ArgumentTypeError(f"{text} is a file, but a name with no suffix stands for a folder")
    return _writable(path)


def document(text: str) -> Path:
    return _no_media(_file(text))


def document_or_folder(text: str) -> Path:
    return _no_media(file_or_folder(text))


def ending_in(*suffixes: str) -> Callable[[str], Path]:
    """A file to write. The suffix keeps `--report uploads/*` from overwriting the first upload."""

    def parse(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"{text} must end in {suffixes[0]}")
        return _file(text)

    return parse


def spare(inputs: Iterable[Path], *outputs: Path | None) -> None:
    """Refuse to write over a file that is being read."""
    existing = [path for path in outputs if path and path.exists()]
    for path in inputs:
        if path.exists() and any(path.samefile(other) for other in existing):
            raise SeenitError(f"{path} is an input, so it won't be written over")


page = ending_in(".html", ".htm")
