"""CSV files, read as people save them and written so that a spreadsheet runs nothing."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from seenit.errors import SeenitError

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 50
_END = "end"
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r\n])"


def read_table(path: Path, *required: str) -> list[dict[str, str]]:
    """The rows under the header, which is the first row that names every required column.

    Keys are lower case with underscores, so `Query Start` is `query_start`. Every row has every
    key, and cells are stripped of surrounding space. The first required column is never empty.
    """
    rows = _from_header(_text(path), [_key(name) for name in required], path)
    header = [_key(cell) for cell in rows[0][1]]
    for name in filter(None, header):
        if header.count(name) > 1:
            raise SeenitError(f"{path}: two columns are named {name!r}; rename one")
    table = []
    for line, cells in rows[1:]:
        if any(cells[len(header) :]):
            raise SeenitError(
                f"{path}, line {line}: there are more cells than the header has columns; "
                "put quotes around a value that contains the separator"
            )
        # Tables that were pasted together repeat their header.
        if [_key(cell) for cell in cells] == header:
            continue
        cells += [""] * (len(header) - len(cells))
        table.append({name: cell for name, cell in zip(header, cells, strict=False) if name})
        if required and not table[-1][_key(required[0])]:
            raise SeenitError(
                f"{path}, line {line}: {required[0]} is empty; fill or delete the row"
            )
    return table


def read_number(cell: str) -> float:
    """Like `float`, with a decimal comma too. Raises `ValueError` where it would have to guess."""
    text = re.sub(r"\s", "", unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(
            f"the comma in {cell!r} may mark decimals or thousands; use a point or none"
        )
    if grouped := re.fullmatch(r"[+-]?\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d*", text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{cell!r} is not a number") from None


def write_table(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Open the file with `newline=""`. Text that could run as a formula gets an apostrophe."""
    writer = csv.writer(file)
    writer.writerow(map(_defused, header))
    writer.writerows(map(_defused, row) for row in rows)


def save_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        write_table(file, header, rows)


def _defused(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    return f"'{cell}" if re.match(_FORMULA, str(cell)) else cell


def _restored(cell: str) -> str:
    return cell[1:] if re.match("'" + _FORMULA, cell) else cell


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff# ").lower())


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise SeenitError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SeenitError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that hold something, each with its line number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [_restored(cell).strip("\0").strip() for cell in row]
        if any(cells) and not cells[0].startswith("```"):
            yield reader.line_num, cells


def _from_header(text: str, required: list[str], path: Path) -> list[tuple[int, list[str]]]:
    """Every row from the header on, split by the delimiter that gives it the most columns."""
    headers = []
    try:
        for delimiter in DELIMITERS:
            for _, (line, cells) in zip(
                range(ROWS_ABOVE_HEADER), _rows(text, delimiter), strict=False
            ):
                if set(required) <= set(map(_key, cells)):
                    headers.append((len(cells), line, delimiter))
                    break
        if not headers:
            raise SeenitError(f"{path}: no header row has the columns {', '.join(required)}")
        _, first, delimiter = max(headers, key=lambda header: header[0])
        # An open quote would swallow every row after it, and this one too.
        *rows, (_, last) = _rows(f"{text}\n{_END}", delimiter)
        if last != [_END]:
            raise SeenitError(f"{path}: a quote is opened and never closed")
        return [row for row in rows if row[0] >= first]
    except csv.Error as error:
        raise SeenitError(f"{path} is not a CSV table: {error}") from error
