"""Find the copies within folders. Users' files are only ever read."""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, Self

from seenit.analyses.ledger import Entry, Ledger, stamp_of
from seenit.analyses.progress import stage, warn_of
from seenit.batch import Batch, PathLike, Paths
from seenit.errors import SeenitError, UnreadableError
from seenit.jobs import load_encoder
from seenit.library import Library
from seenit.media.walking import Found, cause
from seenit.settings import Policy, default_library
from seenit.store.database import explained
from seenit.store.files import PRIVATE_FOLDER, lock
from seenit.store.store import Store
from seenit.structure.duplicates import Link, group_duplicates
from seenit.structure.ranking import Content, Looks
from seenit.structure.results import Duplicates, Problem
from seenit.workers import OnProgress

SCAN, LEDGER = "scan", "files.db"
READING = 0.7
"""The share of a first scan that reading takes."""


class _File(NamedTuple):
    found: Found
    status: os.stat_result


class _Part(Batch):
    """Files that a walk has already found."""

    def __init__(self, files: list[Found], on_progress: OnProgress) -> None:
        super().__init__([], on_progress)
        self.files = files


def _link(path: Path, id: str, folder: Path, device: str) -> tuple[Looks, list[Link]]:
    from seenit.structure.linking import link_file

    with closing(Store.open(folder)) as store, store.snapshot():
        return link_file(path, id, store, load_encoder(store.encoder, device))


class Scan:
    """The files that `dupes` has read, kept under a library's folder, apart from its references.

    `settings` are those of `Library`. After `dupes`, `problems` lists the files that weren't read
    in full, `compared` counts the media files, `read` those that were new or had changed, and
    `skipped` the files that aren't media.
    """

    def __init__(self, library: PathLike | None = None, **settings: Any) -> None:
        self._home = Path(library or default_library()).expanduser().resolve()
        self._library = Library(self._home / SCAN, **settings)
        self.problems: list[Problem] = []
        self.compared = self.read = self.skipped = 0

    def dupes(
        self, paths: Paths, min_score: float = Policy.flag, on_progress: OnProgress | None = None
    ) -> list[Duplicates]:
        if not Policy.review <= min_score <= 1:
            raise SeenitError(f"the least score must be from {Policy.review} to 1, not {min_score}")
        self.problems, self.read = [], 0
        roots = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
        files, folder = self._walk(roots), self._library.path
        self._home.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        self._library.create()
        with lock(folder, SCAN), explained(folder), closing(Ledger(folder / LEDGER)) as ledger:
            holders = self._read(ledger, files, stage(on_progress, 0, READING))
            self._forget_vanished(
                ledger, files, [root.resolve() for root in roots if root.is_dir()]
            )
            self._verify(ledger, holders, stage(on_progress, READING, 1))
            errors, findings = ledger.errors(), ledger.findings()
        contents, links = [], []
        for id, held in holders.items():
            names = tuple(str(file.found.path) for file in held)
            self.problems += [Problem(name, errors[id], False) for name in names if id in errors]
            reference = self._library[id]
            looks, found = findings.get(id, (Looks(0, False, False), []))
            facts = held[0].status.st_size, reference.width, reference.height, reference.duration
            contents.append(Content(id, names, reference.kind, *facts, id not in errors, looks))
            links += found
        self.compared = sum(len(content.files) for content in contents)
        return group_duplicates(contents, links, min_score)

    def _walk(self, paths: Paths) -> dict[Path, _File]:
        """By real path. Links to one file take no space, so only one of its names is kept."""
        batch, own = Batch(paths), self._library.path
        self.skipped = batch.skipped
        files: dict[object, tuple[Path, _File]] = {}
        for found in sorted(batch.files, key=lambda found: os.path.islink(found.path)):  # noqa: PTH114
            try:
                real, status = found.path.resolve(), found.path.stat()
            except (OSError, RuntimeError) as error:
                words = cause(error) if isinstance(error, OSError) else str(error)
                self.problems.append(Problem(str(found.path), found.error or words, True))
                continue
            if not real.is_relative_to(own):
                identity = (status.st_dev, status.st_ino) if status.st_ino else real
                files.setdefault(identity, (real, _File(found, status)))
        return dict(files.values())

    def _read(
        self, ledger: Ledger, files: dict[Path, _File], on_progress: OnProgress
    ) -> dict[str, list[_File]]:
        """Describe what is new or has changed. Gives each content's files, the oldest first."""
        known, stored = ledger.files(), {reference.id for reference in self._library}

        def is_current(path: Path, file: _File) -> bool:
            stamp, id = known.get(path, ("", None))
            return stamp == stamp_of(file.status) and (id in stored or not (id or file.found.named))

        stale = {path: file for path, file in files.items() if not is_current(path, file)}
        ids = {path: known[path].id for path in files.keys() - stale.keys()}
        batch = _Part([file.found for file in stale.values()], on_progress)
        for added in self._library.add_all(batch):
            file = stale.pop(path := Path(added.reference))
            if added.id is None:
                self.problems.append(Problem(str(file.found.path), added.error or "", True))
                continue
            if added.status != "exists":
                ledger.note_content(added.id, added.error)
            ledger.note_file(path, Entry(stamp_of(file.status), added.id))
            ids[path] = added.id
            self.read += 1
        for path, file in stale.items():
            ledger.note_file(path, Entry(stamp_of(file.status), None))
        self.skipped += len(stale) + sum(id is None for id in ids.values())
        holders = defaultdict(list)
        for path in sorted(ids, key=lambda path: (files[path].status.st_mtime_ns, path)):
            if id := ids[path]:
                holders[id].append(files[path])
        return holders

    def _forget_vanished(
        self, ledger: Ledger, present: Collection[Path], roots: list[Path]
    ) -> None:
        """Files of other scans stay while they exist, or while their disk may be unplugged."""
        ledger.forget(
            path
            for path in ledger.files()
            if path not in present
            and not os.path.lexists(path)
            and (os.path.lexists(path.parent) or any(map(path.is_relative_to, roots)))
        )
        held = {entry.id for entry in ledger.files().values()}
        if unheld := [reference.id for reference in self._library if reference.id not in held]:
            self._library.remove(*unheld)

    def _verify(
        self, ledger: Ledger, holders: dict[str, list[_File]], on_progress: OnProgress
    ) -> None:
        library, done = self._library, ledger.findings()
        paths = {id: held[0].found.path for id, held in holders.items() if id not in done}
        futures = {
            id: library.executor.submit(_link, path.absolute(), id, library.path, library.device)
            for id, path in paths.items()
        }
        try:
            for count, (id, future) in enumerate(futures.items(), 1):
                try:
                    ledger.note_findings(id, future.result())
                except UnreadableError as error:
                    self.problems.append(Problem(str(paths[id]), str(error), True))
                on_progress(count / len(futures))
        finally:
            for future in futures.values():
                future.cancel()

    def thumbnail(self, id: str) -> bytes | None:
        """A JPEG from the middle of a scanned file."""
        preview = self._library.preview(id, self._library[id].duration / 2)
        return preview.jpeg if preview else None

    def close(self) -> None:
        self._library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def dupes(
    paths: Paths,
    library: PathLike | None = None,
    *,
    min_score: float = Policy.flag,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> list[Duplicates]:
    """The groups of copies among files and folders. A file that can't be read gives a warning."""
    with Scan(library, **settings) as scan:
        groups = scan.dupes(paths, min_score, on_progress)
    warn_of(scan.problems)
    return groups
