"""Write cli.md from the commands' own parsers. Run it after changing a command or an option."""

from argparse import PARSER, Action, ArgumentParser
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from seenit.cli.main import build_parser

PAGE = Path(__file__).with_name("cli.md")
SHARED_BY = 3
GUIDES = {
    "add list remove check compare ignore collection": "[Registering and checking](checking.md)",
    "dupes": "[Duplicates](duplicates.md)",
    "shots": "[Shots](shots.md)",
    "repeats programmes": "[Recordings](recordings.md)",
    "serve token": "[The server](server.md)",
    "doctor backup reindex": "[The library](library.md)",
    "eval": "[Evaluation](evaluation.md)",
    "train model": "[Training](training.md)",
}
OPENING = """\
<!-- Written by `python docs/write_cli.py`. Edit that script or the commands' help. -->
# Commands

Every command takes `--help`, and `--json`, which prints one object a line on stdout. Progress and
messages go to stderr. Folders are searched recursively. [checking.md](checking.md#exit-codes) has
the exit codes. `--device cuda` has not been run on a real GPU.
"""

Row = tuple[str, str]


def subcommands(parser: ArgumentParser) -> dict[str, ArgumentParser]:
    return next((each.choices for each in parser._actions if each.nargs == PARSER), {})


def family(parser: ArgumentParser) -> Iterator[ArgumentParser]:
    yield parser
    for child in subcommands(parser).values():
        yield from family(child)


def row(action: Action) -> Row:
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    if action.option_strings:
        name = ", ".join(action.option_strings) + (f" {value}" if action.nargs != 0 else "")
    else:
        name = {"?": "[{}]", "*": "[{}...]", "+": "{}..."}.get(action.nargs, "{}").format(value)
    meaning = action.help or ""
    if action.option_strings and action.required:
        meaning += " (required)"
    if action.nargs is None and action.default and "default" not in meaning:
        meaning += f" (default: {action.default})"
    meaning = meaning.strip()
    return name, meaning[:1].upper() + meaning[1:]


def rows(parser: ArgumentParser) -> list[Row]:
    return [
        row(action)
        for action in sorted(parser._actions, key=lambda action: bool(action.option_strings))
        if action.dest not in ("help", "json") and action.nargs != PARSER
    ]


def table(header: Row, lines: Iterable[Row]) -> str:
    cells = ([cell.replace("|", r"\|") for cell in line] for line in [header, *lines])
    head, *body = (f"| {first} | {second} |\n" for first, second in cells)
    return "".join([head, "|---|---|\n", *body])


def arguments(lines: Iterable[Row]) -> str:
    return table(("Argument", "Meaning"), ((f"`{name}`", meaning) for name, meaning in lines))


def section(parser: ArgumentParser, shared: list[Row]) -> Iterator[str]:
    _, *words = parser.prog.split()
    yield f"{'#' * (1 + len(words))} {' '.join(words)}\n"
    if parser.description:
        yield parser.description.strip() + "\n"
    if own := [each for each in rows(parser) if each not in shared]:
        yield arguments(own)
    if names := [f"`{each[0].split()[0]}`" for each in rows(parser) if each in shared]:
        yield f"[Shared options](#shared-options): {', '.join(names)}.\n"


def reference() -> str:
    commands, order = subcommands(build_parser()), " ".join(GUIDES).split()
    assert sorted(commands) == sorted(order), "each command needs its guide"
    parsers = [each for name in order for each in family(commands[name])]
    uses = Counter(each for parser in parsers for each in rows(parser) if each[0][0] == "-")
    everyday = {each for name in order for each in rows(commands[name])}
    shared = [each for each, count in uses.items() if count >= SHARED_BY and each in everyday]
    index = (
        (", ".join(f"[`{name}`](#{name})" for name in names.split()), guide)
        for names, guide in GUIDES.items()
    )
    parts = [OPENING, table(("Commands", "Guide"), index), "## Shared options\n", arguments(shared)]
    return "\n".join([*parts, *(part for each in parsers for part in section(each, shared))])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
