"""The one stateful entry point."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from seenit import jobs
from seenit.batch import Batch, PathLike, Paths
from seenit.errors import LibraryError, SeenitError, UnreadableError
from seenit.media.walking import sha256
from seenit.settings import DEFAULT_COLLECTION, SHIPPED_ENCODER, Policy, default_library
from seenit.store import mapping
from seenit.store.database import Database
from seenit.store.references import References
from seenit.types import Added, Collection, Reference, Result, Span
from seenit.workers import OnProgress, Workers, cores

if TYPE_CHECKING:
    from seenit.fingerprint import Preview, Similarity
    from seenit.store.store import Store


class Library:
    """A folder of references, which the first `add` creates. Threads may share one.

    `encoder` is the ONNX file that a new library is made with. Files are read in up to `jobs`
    worker processes, or on the Dask cluster at `scheduler`, or by any other `executor`.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        encoder: PathLike | None = None,
        jobs: int | None = None,
        device: str = "cpu",
        scheduler: str | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.path = Path(path or default_library()).expanduser().absolute()
        self.cores, self.device = jobs or cores(), device
        self._encoder = Path(encoder) if encoder else None
        self._opened: Database | None = None
        self._opening = threading.Lock()
        self._borrowed = executor is not None
        if scheduler:
            from seenit.cluster import connect

            executor = connect(scheduler)
        self.executor = executor or Workers(self.cores)

    @classmethod
    @contextmanager
    def temporary(
        cls, paths: Paths, on_progress: OnProgress | None = None, **settings: Any
    ) -> Iterator[Self]:
        """A library of these files that lasts for one `with` block. All must be read in full."""
        with (
            tempfile.TemporaryDirectory(prefix="seenit-") as folder,
            cls(folder, **settings) as library,
        ):
            for added in library.add_all(Batch(paths, on_progress)):
                if added.error:
                    raise UnreadableError(f"{added.reference}: {added.error}")
            if not len(library):
                raise LibraryError("there is no video, image or sound to check against")
            yield library

    @property
    def _database(self) -> Database:
        with self._opening:
            if self._opened is None:
                self._opened = Database.open(self.path)
            return self._opened

    @property
    def _references(self) -> References:
        return References(self._database)

    @cached_property
    def store(self) -> "Store":
        # It brings NumPy, which takes longer to load than all else that a check needs here.
        from seenit.store.store import Store

        return Store(self._database)

    def create(self) -> None:
        """Make the library if it isn't there yet."""
        from seenit.store.store import Store

        if self._encoder:
            self.executor.submit(jobs.try_encoder, self._encoder.absolute()).result()
        with self._opening:
            if self._opened is None:
                self._opened = Store.create(self.path, self._encoder or SHIPPED_ENCODER).database
        if self._encoder and sha256(self._encoder) != sha256(self.store.encoder):
            raise LibraryError(f"{self.path} has another encoder: change it with `seenit reindex`")

    def add(
        self,
        paths: Paths,
        *,
        collection: str = DEFAULT_COLLECTION,
        label: str | None = None,
        previews: bool = True,
        name: str | None = None,
    ) -> list[Added]:
        """Register files and folders. `name` is kept in place of the file's path."""
        batch = Batch(paths)
        return list(
            self.add_all(batch, collection=collection, label=label, previews=previews, name=name)
        )

    def add_all(
        self,
        batch: Batch,
        *,
        collection: str = DEFAULT_COLLECTION,
        label: str | None = None,
        previews: bool = True,
        name: str | None = None,
        details: dict[Path, tuple[str, str | None]] | None = None,
    ) -> Iterator[Added]:
        """`add`, yielding each file once it is safely stored.

        `details` gives single files a collection and a label of their own.
        """
        if batch.files and isinstance(self.executor, Workers):
            self.executor.start("seenit.store.store")
        self.create()
        work = batch.run(self.executor, self.cores, jobs.read, self.path, self.device, previews)
        for path, reading in work:
            shown = name or str(path.resolve())
            if isinstance(reading, UnreadableError):
                yield Added(shown, None, "unreadable", str(reading))
            else:
                yield self._keep(reading, shown, *(details or {}).get(path, (collection, label)))
            self.store.maintain()

    def _keep(
        self, reading: jobs.Reading | Reference, name: str, collection: str, label: str | None
    ) -> Added:
        if isinstance(reading, Reference):
            return Added(name, reading.id, "exists")
        fingerprint = reading.fingerprint
        reference, is_new = self.store.add(
            fingerprint,
            name=name,
            sha256=reading.sha256,
            collection=collection,
            label=label,
            encoder=reading.encoder,
        )
        if not is_new:
            return Added(name, reference.id, "exists")
        error = "; ".join(fingerprint.problems) or None
        note = "it has nothing to match on: it is flat or silent" if fingerprint.blank else None
        return Added(name, reference.id, "partial" if error else "added", error, note)

    def check(
        self, path: PathLike, policy: Policy | None = None, on_progress: OnProgress | None = None
    ) -> Result:
        """Look for references in one file. A file that can't be read is a result, not an error."""
        if Path(path).is_dir():
            raise SeenitError(f"{path} is a folder: `check_all` gives a result for each file in it")
        (result,) = self.check_all(Batch(path, on_progress), policy)
        return result

    def check_all(self, paths: Paths | Batch, policy: Policy | None = None) -> Iterator[Result]:
        """Check files and folders on all cores, yielding results in the order of the files."""
        if not len(self):
            raise LibraryError(f"the library at {self.path} is empty: fill it with `seenit add`")
        batch = paths if isinstance(paths, Batch) else Batch(paths)
        settings = self.path, self.device, policy or Policy()
        return (
            Result(str(path), "unreadable", str(outcome), "review", 0.0, ())
            if isinstance(outcome, UnreadableError)
            else replace(outcome, query=str(path))
            for path, outcome in batch.run(self.executor, self.cores, jobs.check, *settings)
        )

    def similarity(self, path: PathLike, id: str) -> "Similarity":
        """The matrix of a file against one reference, pooled to at most 400 moments a side."""
        return self.similarities(path, [id])[0]

    def similarities(self, path: PathLike, ids: Sequence[str]) -> list["Similarity"]:
        """`similarity` against several references, from one reading of the file."""
        keys = [self.store.key(id) for id in ids]
        call = Path(path).absolute(), self.cores, self.path, self.device, keys
        return self.executor.submit(jobs.similarities, *call).result()

    def snapshots(self, path: PathLike, times: Sequence[float], side: int) -> dict[float, bytes]:
        """JPEGs of any file at these times, decoded in a worker."""
        return self.executor.submit(
            jobs.snapshots, Path(path).absolute(), list(times), side
        ).result()

    def previews(self, id: str, span: Span | None = None) -> list["Preview"]:
        return self.store.previews(self.store.key(id), span)

    def preview(self, id: str, time: float) -> "Preview | None":
        """The preview nearest to a moment of a reference, if it keeps any."""
        near = self.store.previews_around(self.store.key(id), time)
        return min(near, key=lambda preview: abs(preview.time - time), default=None)

    def remove(self, *ids: str) -> list[Reference]:
        """Forget references and all that was kept of them. One unknown id removes nothing."""
        return self.store.remove_all(ids)

    def ignore(self, id: str, spans: Sequence[Span]) -> Reference:
        """Set the stretches of a reference that are not to be matched, such as its intro."""
        return self._references.ignore(id, spans)

    def collections(self) -> list[Collection]:
        return self._references.collections()

    def set_collection(self, collection: Collection) -> None:
        self._references.set_collection(collection)

    def __getitem__(self, id: str) -> Reference:
        return self._references.get(id)

    def __iter__(self) -> Iterator[Reference]:
        return self._references.references()

    def __len__(self) -> int:
        return len(self._references)

    def close(self) -> None:
        if not self._borrowed:
            self.executor.shutdown(cancel_futures=True)
        if self._opened is not None:
            self._opened.close()
            mapping.release(self._opened.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
