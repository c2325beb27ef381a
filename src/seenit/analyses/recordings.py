"""Recordings that are read once, into a library of their own, and then analysed."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, Self

from seenit.batch import Batch, Paths
from seenit.errors import SeenitError, UnreadableError
from seenit.fingerprint import Similarity
from seenit.library import Library
from seenit.matching.matrix import similarity_matrix
from seenit.store.store import Store
from seenit.structure.results import Problem
from seenit.structure.timeline import Timeline, starts_of, whole_views
from seenit.workers import OnProgress

FRAMES_IN_MATRIX = 4000


class Recording(NamedTuple):
    video: str
    id: str
    key: int
    duration: float


def load_timeline(folder: Path, recordings: Sequence[Recording]) -> Timeline:
    with closing(Store.open(folder)) as store:
        frames = [whole_views(store.descriptors(each.key)) for each in recordings]
    return Timeline.of(frames, [each.duration for each in recordings])


class Recordings:
    """For one `with` block. `settings` are those of `Library`."""

    def __init__(self, **settings: Any) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="seenit-")
        self.library = Library(self._folder.name, **settings)
        self.all: list[Recording] = []
        self.problems: list[Problem] = []

    def read(self, paths: Paths, on_progress: OnProgress | None = None) -> None:
        """A damaged recording is used as far as it can be read, and is listed in `problems`."""
        batch = Batch(paths, on_progress)
        files = {str(file.path.resolve()): file for file in reversed(batch.files)}
        for added in self.library.add_all(batch):
            if (file := files.pop(added.reference, None)) is None:
                continue  # Another name for a file that has been read.
            name, reference = str(file.path), self.library[added.id] if added.id else None
            if reference and reference.kind == "video":
                key = self.library.store.key(reference.id)
                self.all.append(Recording(name, reference.id, key, reference.duration))
            elif reference and not file.named:
                continue
            elif reference:
                self.problems.append(Problem(name, "it is not a video", True))
                continue
            if added.error:
                self.problems.append(Problem(name, added.error, reference is None))
        if not self.all:
            self.require_readable()
            raise SeenitError("found no video")

    def require_readable(self) -> None:
        for problem in self.problems:
            if problem.unreadable:
                raise UnreadableError(f"{problem.file}: {problem.error}")

    @property
    def starts(self) -> list[float]:
        """When each recording begins once they are laid end to end."""
        return [float(time) for time in starts_of([each.duration for each in self.all])[:-1]]

    def matrix(self) -> Similarity:
        """Of the recordings, end to end, against themselves. Long ones are sampled."""
        frames = load_timeline(self.library.path, self.all).frames
        frames = frames[:: 1 + len(frames) // FRAMES_IN_MATRIX]
        return similarity_matrix(frames, frames)

    def thumbnail(self, video: str, time: float) -> bytes | None:
        id = next(each.id for each in self.all if each.video == video)
        preview = self.library.preview(id, time)
        return preview.jpeg if preview else None

    def close(self) -> None:
        self.library.close()
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
