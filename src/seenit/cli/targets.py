"""Paths that a command writes to."""

from argparse import ArgumentTypeError
from pathlib import Path

from seenit.media.formats import has_media_name


def document(text: str) -> Path:
    """`--edl a.ts b.ts`, with the option's value left out, must not overwrite a recording."""
    if has_media_name(path := Path(text)) and not path.is_dir():
        raise ArgumentTypeError(f"{text} is named like a media file, and would be overwritten")
    return path
