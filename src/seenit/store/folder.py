"""What a library's folder holds, and making a new one."""

import os
from contextlib import closing
from pathlib import Path

from seenit.media.walking import sha256
from seenit.store import files, sound
from seenit.store.database import CATALOGUE, connect, explained
from seenit.store.schema import APPLICATION_ID, FORMAT, SCHEMA

ENCODERS, INDEX = "encoders", "index"
FILES_LOCK = "library"
"""Held by whoever makes or deletes files."""


def encoder_path(folder: Path, digest: str) -> Path:
    return folder / ENCODERS / f"{digest}.onnx"


def segment_path(folder: Path, segment: str) -> Path:
    return folder / INDEX / f"{segment}.faiss"


def keep_encoder(folder: Path, encoder: Path) -> str:
    """Copy an encoder into the library, and return its hash."""
    digest = sha256(encoder)
    files.copy(encoder, encoder_path(folder, digest))
    return digest


def draft_catalogue(folder: Path) -> Path:
    """An empty file that becomes the catalogue by being renamed, once it is complete."""
    draft = folder / f"{CATALOGUE}{files.UNFINISHED}"
    for leftover in folder.glob(f"{draft.name}*"):
        leftover.unlink()
    draft.touch(files.PRIVATE_FILE)
    return draft


def initialise(folder: Path, encoder: Path) -> None:
    folder.mkdir(files.PRIVATE_FOLDER, parents=True, exist_ok=True)
    with files.lock(folder, FILES_LOCK), explained(folder):
        if os.path.lexists(folder / CATALOGUE):
            return
        digest, draft = keep_encoder(folder, encoder), draft_catalogue(folder)
        with closing(connect(draft)) as connection:
            connection.executescript(
                f"""
                PRAGMA page_size = 4096;
                PRAGMA auto_vacuum = FULL;
                BEGIN;
                PRAGMA application_id = {APPLICATION_ID};
                PRAGMA user_version = {FORMAT};
                {SCHEMA}
                {sound.SCHEMA}
                INSERT INTO encoders (sha256, in_use) VALUES ('{digest}', 1);
                COMMIT;
                PRAGMA journal_mode = WAL;
                """
            )
        files.publish(draft, folder / CATALOGUE)
