"""The work done on one file, in a worker process.

Each job imports what it needs itself: the process that hands jobs out never loads a decoder,
and for a check not even NumPy.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from seenit.media.walking import sha256
from seenit.settings import Policy
from seenit.types import Reference, Result

if TYPE_CHECKING:
    from seenit.fingerprint import Fingerprint, Similarity
    from seenit.models.encoder import Encoder
    from seenit.store.store import Store


@dataclass(frozen=True)
class Reading:
    sha256: str
    fingerprint: "Fingerprint"
    encoder: Path


@lru_cache(maxsize=2)
def load_encoder(path: Path, device: str) -> "Encoder":
    from seenit.models.encoder import Encoder

    return Encoder(path, device)


def try_encoder(path: Path) -> None:
    """Raise if this file can't serve as an encoder, before a library is tied to it."""
    load_encoder.__wrapped__(path, "cpu")


@contextmanager
def _snapshot(folder: Path) -> Iterator["Store"]:
    from seenit.store.store import Store

    with closing(Store.open(folder)) as store, store.snapshot():
        yield store


def read(
    path: Path, threads: int, folder: Path, device: str, previews: bool
) -> Reading | Reference:
    """A new file's fingerprint, or the reference that already has its bytes."""
    digest = sha256(path)
    with _snapshot(folder) as store:
        if known := store.find(digest):
            return known
        encoder = store.encoder
    from seenit.matching.reading import read_reference
    from seenit.media.opening import open_media

    with open_media(path) as media:
        fingerprint = read_reference(media, load_encoder(encoder, device), threads, previews)
    return Reading(digest, fingerprint, encoder)


def check(path: Path, threads: int, folder: Path, device: str, policy: Policy) -> Result:
    from seenit.matching.pipeline import check_media
    from seenit.media.opening import open_media

    with open_media(path) as media, _snapshot(folder) as store:
        return check_media(path, media, store, load_encoder(store.encoder, device), threads, policy)


def similarities(
    path: Path, threads: int, folder: Path, device: str, keys: list[int]
) -> list["Similarity"]:
    from seenit.matching.matrix import similarity_matrix
    from seenit.matching.reading import read_query
    from seenit.media.opening import open_media
    from seenit.picture.views import steady_views

    with open_media(path) as media, _snapshot(folder) as store:
        query = read_query(
            media, load_encoder(store.encoder, device), threads, steady_views
        ).fingerprint
        return [similarity_matrix(query.descriptors, store.descriptors(key)) for key in keys]


def snapshots(path: Path, times: list[float], side: int) -> dict[float, bytes]:
    """A JPEG of what is on screen at each of these times that has a picture."""
    from seenit.media.opening import open_media
    from seenit.pixels import to_jpeg

    with open_media(path) as media:
        return {
            time: to_jpeg(frame.pixels, 80)
            for time in sorted(times)
            for frame in media.frames(time, time, side)
        }
