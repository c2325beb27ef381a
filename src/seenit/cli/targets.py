"""Paths that a command writes to."""

from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path

from seenit.errors import SeenitError
from seenit.media.formats import has_media_name


def document(text: str) -> Path:
    """`--edl a.ts b.ts`, with the option's value left out, must not overwrite a recording."""
    if has_media_name(path := Path(text)) and not path.is_dir():
        raise ArgumentTypeError(f"{text} is named like a media file, and would be overwritten")
    return path


def ending_in(*suffixes: str) -> Callable[[str], Path]:
    """A file to write. The suffix keeps `--report uploads/*` from overwriting the first upload."""

    def parse(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"{text} must end in {suffixes[0]}")
        if not path.parent.is_dir():
            raise ArgumentTypeError(f"the folder of {text} doesn't exist")
        return path

    return parse


def spare(inputs: Iterable[Path], *outputs: Path | None) -> None:
    """Refuse to write over a file that is being read."""
    existing = [path for path in outputs if path and path.exists()]
    for path in inputs:
        if path.exists() and any(path.samefile(other) for other in existing):
            raise SeenitError(f"{path} is an input, so it won't be written over")


page = ending_in(".html", ".htm")
