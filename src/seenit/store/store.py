"""One library, safe to share between threads and to open from several processes."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from seenit.arrays import Floats
from seenit.errors import LibraryError
from seenit.fingerprint import Descriptors, Fingerprint, Hits, Preview
from seenit.store import descriptors, previews, references
from seenit.store.database import CATALOGUE, Database
from seenit.store.folder import encoder_path, initialise
from seenit.store.neighbours import exact
from seenit.types import Reference, Span

ALWAYS = Span(-math.inf, math.inf)


class Store(references.References):
    @classmethod
    def open(cls, folder: Path) -> "Store":
        if not (folder / CATALOGUE).is_file():
            raise LibraryError(f"there is no library at {folder}: make one with `seenit add`")
        return cls(Database(folder.resolve()))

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
            reference = self.by_key(key)
        assert reference
        return reference, True

    def remove(self, id: str) -> Reference:
        return self.remove_all([id])[0]

    def remove_all(self, ids: Iterable[str]) -> list[Reference]:
        """All or none."""
        with self.database.writing() as connection:
            removed = [self.get(id) for id in dict.fromkeys(ids)]
            connection.executemany("DELETE FROM refs WHERE id = ?", [[r.id] for r in removed])
        self.database.empty_log(5)
        return removed

    def search(self, vectors: Floats, k: int) -> Hits:
        """Each vector's k nearest, best first. No reference supplies over a quarter of the k."""
        with self.database.reading() as connection:
            layout = descriptors.layout_of(connection)
            sql = "SELECT description, key FROM descriptions WHERE encoder = ?"
            keys = dict(self.database.rows(sql, layout.encoder))
            found = exact(vectors, descriptors.stream(connection, layout, keys), k)
            records = descriptors.fetch(connection, layout, found.addresses)
        owners = np.array([keys[d] for d in descriptors.description_of(found.addresses)], np.int64)
        return Hits(
            found.rows, owners, records["track"].copy(), records["time"].copy(), found.scores
        )

    def descriptors(self, key: int, span: Span | None = None) -> Descriptors:
        """A span includes both of its ends."""
        with self.database.reading() as connection:
            layout = descriptors.layout_of(connection)
            return descriptors.load(connection, layout, int(key), span or ALWAYS)

    def previews(self, key: int, span: Span | None = None, track: int = 0) -> list[Preview]:
        with self.database.reading() as connection:
            return previews.load(connection, int(key), span or ALWAYS, int(track))

    def preview_times(self, key: int, track: int = 0) -> Floats:
        with self.database.reading() as connection:
            return previews.times(connection, int(key), int(track))

    def maintain(self) -> None:
        """Index recent additions and merge segments, if either is due."""
        self.database.empty_log()
