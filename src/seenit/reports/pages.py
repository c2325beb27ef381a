"""Self-contained HTML pages from the templates beside this file."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from seenit import __version__
from seenit.reports import words


def inline(picture: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def write_page(path: Path, template: str, **values: object) -> None:
    pages = Environment(
        loader=PackageLoader("seenit.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"inline": inline, "clock": words.clock, "basename": lambda p: Path(p).name}
    page = pages.get_template(template).render(version=__version__, **values)
    # A file's name need not be valid text.
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
