"""Categories as Places365 names them, and which of them are one place."""

import re
from collections.abc import Mapping
from pathlib import Path

from seenit.errors import SeenitError
from seenit.tables import read_table

SIDES = "indoor", "outdoor", "interior", "exterior"
"""The inside and the outside of a building have nothing in common."""
VARIETY = r"_(broadleaf|needleleaf|path|road|snowy)$"


def category(name: str) -> str:
    """`/f/forest/broadleaf` and `forest-broadleaf`, its folder in the easy layout, are one."""
    return re.sub(r"^/?\w/", "", name.strip().lower()).replace("-", "/").strip("/")


def merged(name: str, merges: Mapping[str, str], by_name: bool = True) -> str:
    """The place that a category belongs to. `merges` goes before the rule of names."""
    if name in merges or not by_name:
        return merges.get(name, name)
    place, _, kind = name.partition("/")
    return name if kind in SIDES else re.sub(VARIETY, "", place)


def read_merges(table: Path | None) -> dict[str, str]:
    rows = read_table(table, "category", "into") if table else []
    if empty := [row["category"] for row in rows if not row["into"]]:
        raise SeenitError(f"{table}: the row of {empty[0]} doesn't say what to merge it into")
    return {category(row["category"]): category(row["into"]) for row in rows}


def read_categories(path: Path) -> list[str]:
    """From categories_places365.txt, whose lines are like `/a/airfield 0`."""
    lines = [line.split() for line in path.read_text("utf-8-sig", "replace").splitlines()]
    rows = [words for words in lines if words]
    if any(words[1:] not in ([], [str(number)]) for number, words in enumerate(rows)):
        raise SeenitError(f"{path} must list one category a line, in order, as `/a/airfield 0`")
    return [category(words[0]) for words in rows]
