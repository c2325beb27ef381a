"""What is known about a folder's files: which are one work, and which show one scene."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from seenit.errors import SeenitError
from seenit.evaluation.benchmark import Benchmark
from seenit.evaluation.building.survey import Source
from seenit.media.walking import walk
from seenit.tables import read_table

MANIFEST = "manifest.csv"
LARGEST_SCENE = 1 / 3
"""A subfolder with a greater share of its kind of file is a category, such as `videos`."""


@dataclass(frozen=True)
class Label:
    group: str = ""
    """Files of one group are copies of each other."""
    scene: str | None = None
    """Files of one scene look alike and are not copies. None leaves it to the subfolder."""


def labels_of(folder: Path, out: Path) -> dict[Path, Label]:
    """The files under a folder, with what its manifest says of them. Benchmarks are left out."""
    folder, out = folder.resolve(), out.resolve()
    rows = read_table(folder / MANIFEST, "path") if (folder / MANIFEST).exists() else []
    listed = {folder / row["path"]: Label(row.get("group", ""), row.get("scene")) for row in rows}
    paths = [file.path for file in walk([folder]).files]
    # A mistyped row would leave two copies of one work to count as false matches.
    for path, label in listed.items():
        if (label.group or label.scene) and not path.is_file():
            raise SeenitError(f"{folder / MANIFEST} lists {path}, which is no file")
    made = {out, *(p.parent for p in paths if p.name == "truth.csv" and Benchmark.is_at(p.parent))}
    return {path: listed.get(path, Label()) for path in paths if made.isdisjoint(path.parents)}


def one_of_each_group(sources: Sequence[Source], labels: Mapping[Path, Label]) -> list[Source]:
    by_length = sorted(sources, key=lambda source: source.duration)
    return list({labels[source.path].group or source.path: source for source in by_length}.values())


def scenes_of(sources: Sequence[Source], labels: Mapping[Path, Label]) -> dict[Path, str]:
    """The scene of each of these files of one kind, or an empty name."""
    sizes = Counter(source.path.parent for source in sources)

    def scene_of(path: Path) -> str:
        if (scene := labels[path].scene) is not None:
            return scene
        return str(path.parent) if sizes[path.parent] <= LARGEST_SCENE * len(sources) else ""

    return {source.path: scene_of(source.path) for source in sources}
