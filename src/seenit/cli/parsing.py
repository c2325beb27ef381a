"""The parser of every command: paths as people type them, and short messages for mistakes."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from seenit.errors import SeenitError


def path(text: str) -> Path:
    """A shell leaves `~` as it is in quotes and after `=`. An unset variable gives no text."""
    if not text:
        raise ArgumentTypeError("the path is empty; for the current folder, write a full stop")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for ~name.mp4)


def suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), 1, 0.7)
    return f"; did you mean {close[0]}?" if close else ""


class Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("type", Path, path)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Left to the top parser, a command's stray words would get the wrong command's help."""
        parsed, stray = super().parse_known_args(args, namespace)
        for option in (word.split("=")[0] for word in stray if word.startswith("-")):
            known = re.findall(r"--[\w-]+", self.format_usage())
            self.error(f"there is no option {option}{suggestion(option, known)}")
        if stray:
            self.error(
                f"{stray[0]} is left over: an option takes one value, paths stand side by side, "
                "and a name with spaces needs quotes"
            )
        return parsed, stray

    def error(self, message: str) -> NoReturn:
        raise SeenitError(f"{message} (see `{self.prog} --help`)")
