"""Results as JSON that every client can read."""

import dataclasses
import json
from typing import Any


def to_json(value: object) -> str:
    """A file's name need not be valid Unicode, but JSON and SQLite's text must."""
    text = json.dumps(value, default=dataclasses.asdict, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def plain(value: object) -> Any:
    """Dataclasses as dictionaries, and all text valid."""
    return json.loads(to_json(value))
