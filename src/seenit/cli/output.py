"""What commands print: results on stdout, messages and progress on stderr."""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from seenit.errors import SeenitError

if TYPE_CHECKING:
    from seenit.structure.results import Problem

CLEAN, FOUND, FAILED = 0, 1, 2
COUNTED_AS = {
    "exists": "registered before",
    "allow": "allowed",
    "review": "to review",
    "flag": "flagged",
}


def printable(text: str) -> str:
    """A file's name may hold anything, including a terminal's control codes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def emit(record: Any) -> None:
    """Print a dataclass or a dictionary as one JSON line."""
    print(json.dumps(record, default=dataclasses.asdict), flush=True)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    say(f"seenit: {message}")


def complain_of(problems: Iterable["Problem"]) -> None:
    for problem in problems:
        complain(f"{problem.file}: {problem.error}")


def show(*parts: str | tuple[str, str]) -> None:
    """Print one line for people. A part is text, or text and its Rich style."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    styled = [(printable(text), style) for text, style in styled]
    if sys.stdout.isatty():
        from rich import get_console
        from rich.text import Text

        get_console().print(Text.assemble(*styled), soft_wrap=True)
    else:
        print("".join(text for text, _ in styled), flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        show((line.rstrip(), "" if number else "bold"))


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """A bar with the time left, on a terminal. Call what it yields with the share done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda done: bar.update(task, completed=done)


def summarise(
    counts: Mapping[str, int], skipped: int, sought: str = "video, image or sound"
) -> None:
    """End a batch with a count of each outcome. A batch with no media in it is a mistake."""
    if not any(counts.values()):
        raise SeenitError(f"found no {sought}" + (f" ({skipped} skipped)" if skipped else ""))
    parts = [f"{count} {COUNTED_AS.get(name, name)}" for name, count in counts.items() if count]
    if skipped:
        parts.append(f"{skipped} skipped as not media")
    if skipped or sum(counts.values()) > 1:
        say(", ".join(parts))
