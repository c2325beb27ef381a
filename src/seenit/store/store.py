"""One library, safe to share between threads and to open from several processes."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import starmap
from pathlib import Path
from typing import ClassVar

from seenit.arrays import Floats
from seenit.errors import LibraryError
from seenit.fingerprint import Descriptors, Fingerprint, Hits, Preview
from seenit.store import descriptors, files, previews, references, sound, upkeep
from seenit.store.database import CATALOGUE, Database, explained
from seenit.store.folder import FILES_LOCK, encoder_path, initialise
from seenit.store.search import Spread, search
from seenit.types import Reference, Span

ALWAYS = Span(-math.inf, math.inf)
READERS_GRACE = 10.0
"""Seconds that a removal waits for checks that can still see what it removed."""
REWRITTEN_ON_REMOVAL = 128_000_000
"""Bytes of catalogue that take about a second to rewrite."""


class Store(references.References):
    stand_in: ClassVar["Callable[[Path], Store] | None"] = None
    """Replaces `open` on a cluster's workers, which must not open the catalogue's file."""

    def __init__(self, database: Database, spread: Spread = starmap) -> None:
        super().__init__(database)
        self._spread = spread

    @classmethod
    def open(cls, folder: Path) -> "Store":
        return cls.stand_in(folder) if cls.stand_in else cls(Database.open(folder))

    @classmethod
    def create(cls, folder: Path, encoder: Path) -> "Store":
        """Open the library, first making it with a copy of `encoder` if there is none."""
        try:
            if not (folder / CATALOGUE).exists():
                initialise(folder.resolve(), encoder)
        except OSError as error:
            raise LibraryError(f"can't make a library at {folder}: {error}") from error
        return cls.open(folder)

    def close(self) -> None:
        self.database.close()

    @property
    def folder(self) -> Path:
        return self.database.folder

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's."""
        return self.database.connection

    @property
    def encoder(self) -> Path:
        """The library's copy of the encoder in use, named by the hash of its content."""
        sha256 = self.database.value("SELECT sha256 FROM encoders WHERE in_use")
        return encoder_path(self.folder, sha256)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """This thread reads the library as it is now, while others add, remove or reindex."""
        with self.database.reading():
            yield

    def add(
        self,
        fingerprint: Fingerprint,
        *,
        name: str,
        sha256: str,
        collection: str,
        label: str | None,
        encoder: Path | None = None,
    ) -> tuple[Reference, bool]:
        """The reference, and whether it is new. `encoder` is what `self.encoder` was before."""
        with self.database.writing() as connection:
            if known := self.find(sha256):
                return known, False
            if encoder and encoder.name != self.encoder.name:
                raise LibraryError("the library has moved to another encoder meanwhile: add again")
            key = references.insert(connection, fingerprint, name, sha256, collection, label)
            in_use = descriptors.layout_of(connection).encoder
            descriptors.insert(connection, key, in_use, fingerprint.descriptors)
            previews.insert(connection, key, fingerprint.previews)
            sound.insert(connection, key, fingerprint.sound)
            reference = self.by_key(key)
        assert reference
        return reference, True

    def remove(self, id: str) -> Reference:
        return self.remove_all([id])[0]

    def remove_all(self, ids: Iterable[str]) -> list[Reference]:
        """All or none. What they leave on the disk is overwritten or deleted."""
        with self.exclusive():
            removed = [self.get(id) for id in dict.fromkeys(ids)]
            upkeep.remove(self.database, [self.key(reference.id) for reference in removed])
            # They are gone now, even if there is no room to tidy up.
            with suppress(LibraryError):
                if self.database.path.stat().st_size < REWRITTEN_ON_REMOVAL:
                    self.database.rewrite()
            self.database.empty_log(READERS_GRACE)
        with suppress(LibraryError):
            self.maintain()
        return removed

    def search(self, vectors: Floats, k: int) -> Hits:
        """Each vector's k nearest, best first. No reference supplies over a quarter of the k."""
        with self.database.reading() as connection:
            return search(connection, self.folder, vectors, k, self._spread)

    def descriptors(self, key: int, span: Span | None = None) -> Descriptors:
        """A span includes both of its ends."""
        with self.database.reading() as connection:
            layout = descriptors.layout_of(connection)
            return descriptors.load(connection, layout, int(key), span or ALWAYS)

    def previews(self, key: int, span: Span | None = None, track: int = 0) -> list[Preview]:
        with self.database.reading() as connection:
            return previews.load(connection, int(key), span or ALWAYS, int(track))

    def previews_around(self, key: int, time: float) -> list[Preview]:
        with self.database.reading() as connection:
            return previews.around(connection, int(key), float(time))

    def preview_times(self, key: int, track: int = 0) -> Floats:
        with self.database.reading() as connection:
            return previews.times(connection, int(key), int(track))

    @contextmanager
    def exclusive(self, wait: bool = True) -> Iterator[None]:
        """Keep out whoever else makes or deletes files. Adds and checks carry on."""
        database = self.database
        database.require_writable()
        with (
            files.lock(self.folder, FILES_LOCK).acquire(blocking=wait),
            database.outside_snapshot(),
            explained(self.folder),
        ):
            try:
                yield
            except OSError as error:
                raise LibraryError(
                    f"the library {self.folder} can't be written: {error}"
                ) from error
            finally:
                with suppress(LibraryError):  # It can wait, and must not hide what went wrong.
                    upkeep.sweep(database)
                    database.empty_log()

    def maintain(self) -> None:
        """Index recent additions and merge segments, if that is due and nobody else is at it."""
        from filelock import Timeout

        with suppress(Timeout), self.exclusive(wait=False):
            upkeep.index_waiting(self.database, descriptors.layout_of(self.connection).encoder)
