"""A consistent copy of a library that may be in use."""

import contextlib
import shutil
from pathlib import Path

from seenit.errors import LibraryError
from seenit.settings import SERVER_STATE
from seenit.store import files
from seenit.store.database import CATALOGUE, Database, connect, explained
from seenit.store.folder import ENCODERS, INDEX, draft_catalogue, encoder_path, segment_path
from seenit.store.store import Store
from seenit.workers import OnProgress

PAGES_A_STEP = 4096


def _copy_server_state(folder: Path, target: Path) -> None:
    """Tokens, decisions and the audit log. Uploads are left out, as they have a retention."""
    if (folder / SERVER_STATE).exists():
        files.make_folder(target / SERVER_STATE.parent)
        (target / SERVER_STATE).touch(files.PRIVATE_FILE)
        state = Database(folder / SERVER_STATE.parent, SERVER_STATE.name)
        with (
            explained(target),
            contextlib.closing(state.connect()) as source,
            contextlib.closing(connect(target / SERVER_STATE)) as copy,
        ):
            source.backup(copy)


def _copy(store: Store, target: Path, on_progress: OnProgress) -> int:
    with store.snapshot():
        for (sha256,) in store.database.rows("SELECT sha256 FROM encoders"):
            files.copy(encoder_path(store.folder, sha256), encoder_path(target, sha256))
        for (segment,) in store.database.rows("SELECT segment FROM segments"):
            # One that has just been replaced is built again in the copy.
            with contextlib.suppress(FileNotFoundError):
                files.copy(segment_path(store.folder, segment), segment_path(target, segment))
        _copy_server_state(store.folder, target)
        draft = draft_catalogue(target)
        with explained(target), contextlib.closing(connect(draft)) as copy:
            store.connection.backup(
                copy, pages=PAGES_A_STEP, progress=lambda _, left, of: on_progress(1 - left / of)
            )
            copy.execute("PRAGMA journal_mode = WAL")
        files.publish(draft, target / CATALOGUE)
    with contextlib.closing(Store.open(target)) as copied:
        copied.maintain()
        return len(copied)


def backup(store: Store, target: Path, on_progress: OnProgress = lambda done: None) -> int:
    """Make `target` a library with all that `store` holds now. Returns how many references.

    It is no library until the catalogue arrives, last of all, so half a backup can't pass for one.
    """
    target = target.resolve()
    if target.is_relative_to(store.folder):
        raise LibraryError(f"{target} is inside the library: back up to somewhere else")
    target.mkdir(files.PRIVATE_FOLDER, parents=True, exist_ok=True)
    marker = target / f"backup{files.UNFINISHED}"
    if (target / CATALOGUE).exists() or (any(target.iterdir()) and not marker.exists()):
        raise LibraryError(f"{target} is not empty: back up to a new folder")
    marker.touch()
    _clear(target)
    try:
        count = _copy(store, target, on_progress)
    except BaseException:
        _clear(target)
        raise
    finally:
        marker.unlink()
    return count


def _clear(target: Path) -> None:
    """Delete what an unfinished backup wrote."""
    for path in [*target.glob(f"{CATALOGUE}*"), *target.glob("*.lock")]:
        path.unlink()
    for subfolder in ENCODERS, INDEX, SERVER_STATE.parent:
        shutil.rmtree(target / subfolder, ignore_errors=True)
