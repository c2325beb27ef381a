"""Verify the index of sound, and make it again from the peaks that it is derived from."""

from sqlite3 import Connection

import numpy as np

from seenit.store import sound
from seenit.store.sound_shelves import ENTRY, PAGE, PAGE_BIT


def _shelf_is_whole(connection: Connection, shelf: int, count: int, fences: bytes) -> bool:
    sql = "SELECT entries FROM sound_pages WHERE page >= ?1 << ?2 AND page < (?1 + 1) << ?2"
    data = b"".join(page for (page,) in connection.execute(sql, (shelf, PAGE_BIT)))
    if len(data) != count * ENTRY.itemsize:
        return False
    entries = np.frombuffer(data, ENTRY)
    return bool((entries[1:] >= entries[:-1]).all()) and entries[PAGE::PAGE].tobytes() == fences


def is_whole(connection: Connection) -> bool:
    shelves = connection.execute("SELECT shelf, entries, fences FROM sound_shelves").fetchall()
    used = {shelf for (shelf,) in connection.execute("SELECT shelf FROM sound_tracks")}
    listed = {shelf for shelf, *_ in shelves}
    return used == listed and all(_shelf_is_whole(connection, *shelf) for shelf in shelves)


def rebuild(connection: Connection) -> None:
    for table in "sound_tracks", "sound_shelves", "sound_pages":
        connection.execute(f"DELETE FROM {table}")
    for (key,) in connection.execute("SELECT DISTINCT key FROM sound_peaks").fetchall():
        peaks = sound.load(connection, key)
        sound.delete(connection, key)
        sound.insert(connection, key, peaks)
