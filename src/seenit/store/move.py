"""Moving a library to another encoder.

New descriptions gather beside the old ones, unseen by checks, until one transaction swaps them.
"""

import re
from pathlib import Path

from seenit.fingerprint import Descriptors
from seenit.media.walking import sha256
from seenit.store import descriptors, files, upkeep
from seenit.store.folder import ENCODERS, encoder_path, keep_encoder
from seenit.store.store import Store

DISCARDED_AT_ONCE = 200


class Move:
    """Picks up where an earlier move to the same encoder stopped."""

    def __init__(self, store: Store, encoder: Path) -> None:
        self._store, self._database = store, store.database
        self._sha256, self._source = sha256(encoder), encoder
        self.encoder = encoder_path(store.folder, self._sha256)

    @property
    def _number(self) -> int:
        """0 before `begin`."""
        sql = "SELECT encoder FROM encoders WHERE sha256 = ?"
        return self._database.value(sql, self._sha256) or 0

    def waiting(self) -> list[tuple[int, bool]]:
        """The keys that have no new description yet, and whether each has pictures to describe."""
        return self._database.rows(
            "SELECT key, size > 0 FROM descriptions JOIN encoders USING (encoder) WHERE in_use"
            " AND key NOT IN (SELECT key FROM descriptions WHERE encoder = ?) ORDER BY key",
            self._number,
        )

    def begin(self) -> None:
        with self._store.exclusive():
            if not files.matches(self.encoder, self._sha256):
                keep_encoder(self._store.folder, self._source)
            with self._database.writing() as connection:
                sql = "INSERT OR IGNORE INTO encoders (sha256) VALUES (?)"
                connection.execute(sql, [self._sha256])
            # Only now: a check that began before the last move may still have needed its encoder.
            named = {digest for (digest,) in self._database.rows("SELECT sha256 FROM encoders")}
            for path in (self._store.folder / ENCODERS).glob("*.onnx"):
                if re.fullmatch("[0-9a-f]{64}", path.stem) and path.stem not in named:
                    path.unlink()

    def keep(self, key: int, described: Descriptors) -> None:
        with self._database.writing() as connection:
            if self._store.by_key(key):  # Unless it was removed meanwhile.
                descriptors.insert(connection, key, self._number, described)

    def finish(self) -> bool:
        """Swap, unless references have been added that are still waiting."""
        number = self._number
        with self._store.exclusive():
            upkeep.index_waiting(self._database, number)
            with self._database.writing() as connection:
                if self.waiting():
                    return False
                connection.execute("UPDATE encoders SET in_use = encoder = ?", [number])
            self._discard_others(number)
        return True

    def _discard_others(self, number: int) -> None:
        """In small transactions, which keep the log short and let adds through."""
        sql = "SELECT description FROM descriptions WHERE encoder != ?"
        old = self._database.rows(sql, number)
        with self._database.writing() as connection:
            connection.execute("DELETE FROM segments WHERE encoder != ?", [number])
        for start in range(0, len(old), DISCARDED_AT_ONCE):
            with self._database.writing() as connection:
                sql = "DELETE FROM descriptions WHERE description = ?"
                connection.executemany(sql, old[start : start + DISCARDED_AT_ONCE])
        with self._database.writing() as connection:
            connection.execute("DELETE FROM encoders WHERE encoder != ?", [number])
