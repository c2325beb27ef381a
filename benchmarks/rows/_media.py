"""A folder of media, split into what may be trained on and what is measured."""

import zlib
from pathlib import Path

from seenit.errors import UnreadableError
from seenit.media.opening import open_media
from seenit.media.walking import walk
from seenit.tables import read_table


def _listed(media: Path) -> list[dict[str, str]]:
    """The folder's manifest. Without one, each file is a group and half of them are trained on."""
    if (manifest := media / "manifest.csv").exists():
        return read_table(manifest, "path", "kind", "group", "may_train")
    rows = []
    for file in walk([media]).files:
        try:
            with open_media(file.path) as opened:
                name = file.path.relative_to(media).as_posix()
                side = str(zlib.crc32(name.encode()) % 2)
                rows.append({"path": name, "kind": opened.kind, "group": name, "may_train": side})
        except UnreadableError:
            continue
    return rows


def split(media: Path, kind: str) -> tuple[list[Path], list[Path]]:
    """Files of one kind to train on and to measure on: one a group, and no group on both sides."""
    rows = [row for row in _listed(media) if row["kind"] == kind]
    rows.sort(key=lambda row: float(row.get("duration_s") or 0))
    training = {row["group"]: media / row["path"] for row in rows if row["may_train"] == "1"}
    unseen = {row["group"]: media / row["path"] for row in rows if row["group"] not in training}
    return sorted(training.values()), sorted(unseen.values())
