"""The page that shows a folder's duplicates side by side."""

from collections.abc import Sequence
from pathlib import Path

from seenit.analyses.dupes import Scan
from seenit.reports import structure_words
from seenit.reports.pages import write_page
from seenit.reports.words import counted
from seenit.structure.results import Duplicates


def write_duplicates(path: Path, scan: Scan, groups: Sequence[Duplicates]) -> None:
    write_page(
        path,
        "duplicates.html",
        groups=groups,
        scan=scan,
        words=structure_words,
        counted=counted,
    )
