"""Deleting uploads and old results. The row changes first, so a crash leaves only strays."""

import shutil
from collections.abc import Callable, Collection
from datetime import timedelta

from seenit.library import Library
from seenit.server.limits import ANALYSIS_RETENTION, RESULT_RETENTION, Limits
from seenit.server.records import Record
from seenit.server.reviews import UNREAD, Reviews, outcome
from seenit.server.state import State, now

KEPT = "SELECT id FROM jobs WHERE kept_until IS NOT NULL"


class Retention:
    def __init__(self, state: State, library: Library, limits: Limits) -> None:
        self._state, self._library, self._limits = state, library, limits

    def period(self, job: Record) -> timedelta:
        """How long a job that has just finished keeps its files."""
        if job.kind == "check":
            allowed = outcome(Reviews(self._state).findings(job.id)) == "allow"
            return timedelta() if allowed else self._limits.retention
        if job.kind == "add":
            return timedelta()
        return min(ANALYSIS_RETENTION, self._limits.retention)

    def keep(self, job: Record, period: timedelta) -> None:
        with self._state.writing():
            self._state.run("UPDATE jobs SET kept_until = ? WHERE id = ?", now(period), job.id)
            for file in job.files:
                if self._library.store.find(file.sha256):
                    self.mark_reference(file.sha256, True)

    def mark_reference(self, sha256: str, is_reference: bool) -> None:
        """Uploads that are a reference's very bytes are deleted with it."""
        with self._state.writing():
            sql = "UPDATE files SET is_reference = ? WHERE sha256 = ? AND is_reference != ?"
            self._state.run(sql, is_reference, sha256, is_reference)

    def delete_folder(self, id: str) -> None:
        # Windows can't delete a file that is being read: the next sweep finds it as a stray.
        shutil.rmtree(self._state.uploads / id, ignore_errors=True)

    def delete_uploads(self, ids: Collection[str]) -> None:
        with self._state.writing():
            for id in ids:
                self._state.run("UPDATE jobs SET kept_until = NULL WHERE id = ?", id)
        for id in ids:
            self.delete_folder(id)

    def delete_job(self, id: str) -> None:
        with self._state.writing():
            self._state.run("DELETE FROM jobs WHERE id = ?", id)
        self.delete_folder(id)

    def forget(self, reference: str) -> None:
        """Withdraw a removed reference's pairs, and delete the uploads kept only for them."""
        with self._state.writing():
            sql = "UPDATE reviews SET withdrawn = 1 WHERE withdrawn = 0 AND reference = ?"
            self._state.run(sql, reference)
            unneeded = self._state.column(
                "UPDATE jobs SET kept_until = NULL WHERE id IN (SELECT job FROM findings"
                " JOIN reviews ON reviews.id = review WHERE withdrawn = 1 AND reference = ?)"
                " AND NOT EXISTS (SELECT 1 FROM findings JOIN reviews ON reviews.id = review"
                " WHERE job = jobs.id AND withdrawn = 0) RETURNING id",
                reference,
            )
        for id in unneeded:
            self.delete_folder(id)

    def forget_bytes(self, sha256: str) -> None:
        sql = f"{KEPT} AND id IN (SELECT job FROM files WHERE sha256 = ?)"
        self.delete_uploads(self._state.column(sql, sha256))

    def sweep(self, in_use: Callable[[], set[str]]) -> None:
        """`in_use` gives the jobs that are arriving or running."""
        self._follow_removals()
        self.delete_uploads(self._state.column(f"{KEPT} AND kept_until <= ?", now()))
        with self._state.writing():
            self._state.run(
                "DELETE FROM jobs WHERE finished < ? AND kept_until IS NULL"
                " AND NOT EXISTS (SELECT 1 FROM findings WHERE job = jobs.id)",
                now(-RESULT_RETENTION),
            )
        # In this order: a job is in use from before its folder exists until after its row is final.
        kept = set(self._state.column(KEPT))
        folders = {folder.name for folder in self._state.uploads.iterdir()}
        self.delete_uploads(kept - folders)  # A backup holds their rows, but no uploads.
        strays = folders - in_use()
        strays -= set(
            self._state.column(f"{KEPT} UNION SELECT id FROM jobs WHERE finished IS NULL")
        )
        for id in strays:
            self.delete_folder(id)

    def _follow_removals(self) -> None:
        """References can also be removed from the command line, while the server runs or not."""
        store = self._library.store
        sql = "SELECT DISTINCT reference FROM reviews WHERE withdrawn = 0 AND reference != ?"
        for reference in store.lacking(self._state.column(sql, UNREAD)):
            self.forget(reference)
        sql = f"SELECT DISTINCT sha256 FROM files WHERE is_reference AND job IN ({KEPT})"
        for sha256 in self._state.column(sql):
            if not store.find(sha256):
                self.forget_bytes(sha256)
