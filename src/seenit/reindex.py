"""Describe every reference with another encoder: from its file, or else from its previews."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from seenit import jobs
from seenit.errors import LibraryError, UnreadableError
from seenit.fingerprint import Descriptors
from seenit.library import Library
from seenit.media.walking import sha256
from seenit.store.files import lock
from seenit.store.move import Move
from seenit.store.store import Store
from seenit.types import Reference, Span
from seenit.workers import OnProgress, report

if TYPE_CHECKING:
    from seenit.models.encoder import Encoder

Source = Literal["file", "previews", "none"]
SECONDS_AT_ONCE = 60
NAMED_IN_A_REFUSAL = 5
NOTHING: tuple[Source, Descriptors] = "none", Descriptors.empty(0)


@dataclass(frozen=True)
class Moved:
    reference: str
    id: str
    source: Source
    """What it was described from; `none` if it has no pictures."""


def _has_file(reference: Reference) -> bool:
    """An upload's name is not a path, and other bytes may have taken a file's place."""
    path = Path(reference.reference)
    with contextlib.suppress(UnreadableError, OSError):
        return path.is_absolute() and path.is_file() and sha256(path) == reference.sha256
    return False


def _from_previews(store: Store, key: int, encoder: "Encoder") -> Descriptors:
    """The same views of the same moments, cut from the nearest previews."""
    from seenit.pixels import cut, from_jpeg

    old = store.descriptors(key)
    vectors = np.empty((len(old), encoder.dimensions), np.float32)
    bias = np.empty(len(old), np.float32)
    steps = np.diff(old.times // SECONDS_AT_ONCE) != 0
    for rows in np.split(
        np.arange(len(old)), np.flatnonzero(steps | (np.diff(old.tracks) != 0)) + 1
    ):
        part = old[rows]
        span = Span(part.times.min() - SECONDS_AT_ONCE, part.times.max() + SECONDS_AT_ONCE)
        previews = store.previews(key, span, part.tracks[0])
        if not previews:
            raise UnreadableError("its file can't be read, and it has no previews")
        nearest = np.abs(part.times[:, None] - [preview.time for preview in previews]).argmin(1)
        pictures = {number: from_jpeg(previews[number].jpeg) for number in set(nearest.tolist())}
        views = zip(nearest.tolist(), part.regions.tolist(), part.turns.tolist(), strict=True)
        vectors[rows], bias[rows] = encoder([cut(pictures[n], *view) for n, *view in views])
        report(rows[-1] / len(old))
    return replace(old, vectors=vectors, bias=bias)


def _describe(
    folder: Path, key: int, encoder_path: Path, device: str, threads: int, use_file: bool
) -> tuple[Source, Descriptors]:
    """Runs in a worker."""
    from seenit.matching.reading import read_reference
    from seenit.media.opening import open_media

    encoder = jobs.load_encoder(encoder_path, device)
    with contextlib.closing(Store.open(folder)) as store:
        reference = store.by_key(key)
        if reference and use_file and _has_file(reference):
            with open_media(Path(reference.reference)) as media:
                return "file", read_reference(media, encoder, threads, previews=False).descriptors
        with store.snapshot():
            if not store.by_key(key):
                return "none", Descriptors.empty(encoder.dimensions)
            return "previews", _from_previews(store, key, encoder)


def _refusal(stuck: list[Reference]) -> LibraryError:
    names = ", ".join(f"{one.reference} ({one.id})" for one in stuck[:NAMED_IN_A_REFUSAL])
    more = len(stuck) - NAMED_IN_A_REFUSAL
    return LibraryError(
        f"can't describe {names}{f' and {more} more' if more > 0 else ''} again: the file is gone "
        "or changed, and there are no previews. Put the file back or remove the reference. "
        "The library still has its old encoder"
    )


def _require_sources(store: Store, move: Move) -> None:
    references = (store.by_key(key) for key, has_pictures in move.waiting() if has_pictures)
    if stuck := [one for one in references if one and not (one.has_previews or _has_file(one))]:
        raise _refusal(stuck)


def _move_waiting(library: Library, move: Move, on_progress: OnProgress) -> Iterator[Moved]:
    store, waiting = library.store, move.waiting()
    running: deque[tuple[int, Future[tuple[Source, Descriptors]] | None]] = deque()

    def start(key: int, use_file: bool = True) -> Future[tuple[Source, Descriptors]]:
        threads = max(1, library.cores // len(waiting))
        call = library.path, key, move.encoder, library.device, threads, use_file
        return library.executor.submit(_describe, *call)

    def outcome(key: int, future: Future[tuple[Source, Descriptors]]) -> tuple[Source, Descriptors]:
        with contextlib.suppress(UnreadableError):
            return future.result()
        return start(key, use_file=False).result()

    for done in range(len(waiting)):
        ahead = waiting[done + len(running) : done + 2 * library.cores]
        running.extend((key, start(key) if has_pictures else None) for key, has_pictures in ahead)
        key, future = running.popleft()
        if reference := store.by_key(key):
            try:
                source, described = outcome(key, future) if future else NOTHING
            except UnreadableError as error:
                raise LibraryError(
                    f"can't describe {reference.reference} ({reference.id}) again: {error}. "
                    "The library still has its old encoder"
                ) from error
            move.keep(key, described)
            yield Moved(reference.reference, reference.id, source)
        on_progress((done + 1) / len(waiting))


def reindex(
    library: Library,
    encoder: Path,
    on_moved: Callable[[Moved], None] = lambda moved: None,
    on_progress: OnProgress = lambda done: None,
) -> bool:
    """Whether the encoder changed. Until the very end, checks and adds use the old one.

    After an interruption, another call with the same encoder carries on from there.
    """
    store = library.store
    store.database.require_writable()
    library.executor.submit(jobs.try_encoder, encoder.absolute()).result()
    with lock(store.folder, "reindex"):
        move = Move(store, encoder)
        changes = move.encoder != store.encoder
        _require_sources(store, move)
        move.begin()
        while not move.finish():
            for moved in _move_waiting(library, move, on_progress):
                on_moved(moved)
    return changes
