"""The review queue: pairs of an upload and a reference, and what people decided about them.

A decision belongs to the upload's bytes, so it holds when they are uploaded again. It never
changes a check's result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seenit.server.audit import Action, Actor, Audit
from seenit.server.records import Record
from seenit.server.state import State, matching, now
from seenit.types import VERDICTS, Result, Verdict

Decision = Literal["confirmed", "dismissed"]
Shelf = Literal["open", "confirmed", "dismissed"]
UNREAD = ""
"""Stands for the reference when the question is a file that wasn't read in full."""

# Of the checks of these bytes, the latest whose upload is still there.
SELECT = """
SELECT id, reviews.sha256, nullif(reference, ''), score, verdict, decision, note, decided_by,
    decided, addition, job, (SELECT count(*) FROM findings WHERE review = reviews.id), name
FROM reviews CROSS JOIN files ON position = 0 AND job = (
    SELECT job FROM findings JOIN jobs ON jobs.id = job WHERE review = reviews.id
    ORDER BY kept_until IS NULL, key DESC LIMIT 1
)
"""
CHECKED = "EXISTS (SELECT 1 FROM findings WHERE review = reviews.id)"


@dataclass(frozen=True)
class Review:
    id: int
    sha256: str
    reference: str | None
    """The reference's id, or null if the upload is here because it wasn't read in full."""
    score: float
    verdict: Verdict
    decision: Decision | None
    note: str | None
    decided_by: str | None
    decided: str | None
    addition: str | None
    """The job that adds the upload to the library, if the decision asked for that."""
    check: str
    times_uploaded: int
    name: str


@dataclass(frozen=True)
class Finding:
    """One reason that a check wasn't allowed, and what a person made of it."""

    review: int
    reference: str | None
    verdict: Verdict
    decision: Decision | None


def outcome(findings: Sequence[Finding]) -> Verdict:
    """A check's verdict once people's decisions are counted."""
    standing: list[Verdict] = [
        "flag" if finding.decision else finding.verdict
        for finding in findings
        if finding.decision != "dismissed"
    ]
    return max(standing, key=VERDICTS.index, default="allow")


class Reviews:
    def __init__(self, state: State) -> None:
        self._state, self._audit = state, Audit(state)

    def get(self, id: int) -> Review | None:
        rows = self._state.run(f"{SELECT} WHERE id = ?", id)
        return Review(*rows[0]) if rows else None

    def page(
        self, shelf: Shelf, verdict: Verdict | None, limit: int, offset: int
    ) -> tuple[list[Review], int]:
        """Open pairs come most likely first, and decided ones latest first."""
        is_open = shelf == "open"
        where, values = matching(
            {"decision = ?": None if is_open else shelf, "verdict = ?": verdict}
        )
        where += f" AND {CHECKED}" + (" AND decision IS NULL AND withdrawn = 0" if is_open else "")
        order = "score DESC, id" if is_open else "decided DESC, id"
        chosen = f"SELECT id FROM reviews WHERE {where} ORDER BY {order} LIMIT ? OFFSET ?"
        sql = f"{SELECT} WHERE id IN ({chosen}) ORDER BY {order}"
        reviews = [Review(*row) for row in self._state.run(sql, *values, limit, offset)]
        return reviews, self._state.value(f"SELECT count(*) FROM reviews WHERE {where}", *values)

    def findings(self, job: str) -> list[Finding]:
        sql = (
            "SELECT id, nullif(reference, ''), findings.verdict, decision"
            " FROM findings JOIN reviews ON id = review WHERE job = ? ORDER BY score DESC, id"
        )
        return [Finding(*row) for row in self._state.run(sql, job)]

    def enter(self, job: Record, result: Result | None) -> None:
        """Queue whatever a check didn't allow. A check that failed has no result."""
        matches = result.matches if result else ()
        pairs = [(one.id, one.score, one.verdict) for one in matches if one.verdict != "allow"]
        unread = not result or result.status != "ok" or (result.verdict != "allow" and not pairs)
        if unread:
            pairs.append((UNREAD, 0.0, "review"))
        with self._state.writing():
            for reference, score, verdict in pairs:
                review = self._state.value(
                    "INSERT INTO reviews (sha256, reference, score, verdict) VALUES (?, ?, ?, ?)"
                    " ON CONFLICT (sha256, reference) DO UPDATE"
                    " SET score = excluded.score, verdict = excluded.verdict, withdrawn = 0"
                    " RETURNING id",
                    *(job.files[0].sha256, reference, score, verdict),
                )
                self._state.run("INSERT INTO findings VALUES (?, ?, ?)", job.id, review, verdict)
            # A confirmed pair holds even if it isn't found now. A poor reading clears no pair.
            self._state.run(
                "INSERT OR IGNORE INTO findings SELECT ?, id, verdict FROM reviews WHERE sha256 = ?"
                " AND NOT withdrawn AND (decision = 'confirmed' OR (decision IS NULL AND ?))",
                *(job.id, job.files[0].sha256, unread),
            )

    def decide(
        self,
        review: Review,
        decision: Decision,
        note: str | None,
        actor: Actor,
        addition: str | None = None,
    ) -> bool:
        """False if somebody else decided first."""
        sql = (
            "UPDATE reviews SET decision = ?, note = ?, decided_by = ?, decided = ?, addition = ?"
            " WHERE id = ? AND decision IS NULL RETURNING id"
        )
        with self._state.writing():
            if not self._state.run(sql, decision, note, actor.name, now(), addition, review.id):
                return False
            self._log(review, "confirm" if decision == "confirmed" else "dismiss", note, actor)
        return True

    def undo(self, review: Review, actor: Actor) -> bool:
        """False if the decision is no longer the one in `review`."""
        sql = (
            "UPDATE reviews SET (decision, note, decided_by, decided, addition)"
            " = (NULL, NULL, NULL, NULL, NULL) WHERE id = ? AND decided = ? RETURNING id"
        )
        with self._state.writing():
            if not self._state.run(sql, review.id, review.decided):
                return False
            self._log(review, "undo", f"was {review.decision} by {review.decided_by}", actor)
        return True

    def _log(self, review: Review, action: Action, note: str | None, actor: Actor) -> None:
        self._audit.record(
            actor,
            action,
            review.name,
            note=note,
            sha256=review.sha256,
            reference=review.reference,
            verdict=review.verdict,
            score=review.score,
        )
