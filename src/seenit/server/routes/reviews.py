"""The review queue and the audit log."""

import io
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from seenit.server.audit import COLUMNS, Audit, Entry
from seenit.server.problems import Problem, not_found
from seenit.server.records import upload_path
from seenit.server.reviews import Decision, Review, Shelf
from seenit.server.routes.common import Reviewer, Served, answers_with
from seenit.server.routes.jobs import until_finished
from seenit.server.service import Service
from seenit.server.shapes import Body, Name, Page, Paging
from seenit.server.text import plain, to_json
from seenit.server.tokens import Token
from seenit.settings import DEFAULT_COLLECTION
from seenit.store import files
from seenit.tables import write_table
from seenit.types import Reference

router = APIRouter(tags=["Reviews"])
UNDO_WAIT = 30
EXPORTS = {"csv": "text/csv", "jsonl": "application/x-ndjson"}


class ReviewFilter(Paging):
    state: Shelf = "open"
    verdict: Literal["flag", "review"] | None = None


class Deciding(Body):
    decision: Decision
    note: str | None = Field(None, max_length=2000)
    add_reference: bool = Field(False, description="Also add the upload to the library.")
    collection: Name | None = Field(None, description="Default: that of the matched reference.")


@dataclass(frozen=True)
class Pair(Review):
    matched: Reference | None
    """The reference itself, unless it has been removed."""


def _pair(review: Review, service: Service) -> Any:
    return vars(review) | {"matched": plain(service.library.store.by_id(review.reference or ""))}


def _review(id: Annotated[int, Path(ge=1, le=2**53)], service: Served, caller: Reviewer) -> Review:
    if not (review := service.reviews.get(id)):
        raise not_found("review")
    return review


Chosen = Annotated[Review, Depends(_review)]


@router.get("/reviews", response_model=Page[Pair])
def list_reviews(
    chosen: Annotated[ReviewFilter, Query()], service: Served, caller: Reviewer
) -> Any:
    """Pairs of an upload and a reference: open ones most likely first, others latest first."""
    items, total = service.reviews.page(chosen.state, chosen.verdict, chosen.limit, chosen.offset)
    return {"items": [_pair(review, service) for review in items], "total": total}


@router.get("/reviews/{id}", response_model=Pair)
def get_review(review: Chosen, service: Served) -> Any:
    """One pair."""
    return _pair(review, service)


def _decide(
    review: Review, body: Deciding, service: Service, caller: Token, addition: str | None = None
) -> None:
    if not service.reviews.decide(review, body.decision, body.note or None, caller.actor, addition):
        raise Problem(409, "already_decided", "this pair has been decided: undo that first")


def _decide_and_add(review: Review, body: Deciding, service: Service, caller: Token) -> None:
    check = service.records.get(review.check)
    if not check or not check.kept_until:
        raise Problem(410, "deleted", "the upload has been deleted, so it can't be added")
    matched = service.library.store.by_id(review.reference or "")
    collection = body.collection or (matched.collection if matched else DEFAULT_COLLECTION)
    with service.runner.admit() as id:
        try:
            copy = upload_path(service.state.uploads / id, 0)
            with check.paths[0].open("rb") as upload, files.writing(copy) as file:
                shutil.copyfileobj(upload, file)
            with service.state.writing():
                _decide(review, body, service, caller, id)
                service.records.insert(
                    id, "add", caller.id, {"collection": collection}, check.files
                )
        except Exception:
            service.retention.delete_folder(id)
            raise


@router.put("/reviews/{id}/decision", response_model=Pair)
def decide(review: Chosen, body: Deciding, service: Served, caller: Reviewer) -> Any:
    """Confirm or dismiss a pair. The decision holds whenever the same bytes are checked again."""
    (_decide_and_add if body.add_reference else _decide)(review, body, service, caller)
    return _pair(_review(review.id, service, caller), service)


def _undo(review: Review, service: Service, caller: Token) -> Any:
    addition = service.records.get(review.addition or "")
    if addition and not addition.finished:
        raise Problem(409, "unfinished", "the upload is still being added: undo this afterwards")
    if not service.reviews.undo(review, caller.actor):
        raise Problem(409, "not_decided", "there is no decision to undo")
    added = addition and addition.result and addition.result["status"] in ("added", "partial")
    if added and (reference := service.library.store.find(review.sha256)):
        service.remove(reference, caller.actor, keep_bytes=True)
    return _pair(_review(review.id, service, caller), service)


@router.delete("/reviews/{id}/decision", response_model=Pair)
async def undo(review: Chosen, service: Served, caller: Reviewer) -> Any:
    """Put the pair back in the queue, and remove the reference that the decision added."""
    await until_finished(service, review.addition or "", UNDO_WAIT)
    return await run_in_threadpool(_undo, review, service, caller)


@router.get("/audit", response_model=Page[Entry])
def list_audit(paging: Annotated[Paging, Query()], service: Served, caller: Reviewer) -> Any:
    """What people did, newest first."""
    items, total = service.audit.newest(paging.limit, paging.offset)
    return {"items": items, "total": total}


def _csv(audit: Audit) -> Iterator[str]:
    yield (header := ",".join(COLUMNS) + "\r\n")
    for page in audit.pages():
        write_table(
            text := io.StringIO(newline=""), COLUMNS, (vars(entry).values() for entry in page)
        )
        yield text.getvalue().removeprefix(header)


def _json_lines(audit: Audit) -> Iterator[str]:
    for page in audit.pages():
        yield "".join(f"{to_json(vars(entry))}\n" for entry in page)


@router.get("/audit/export", response_class=Response, responses=answers_with(*EXPORTS.values()))
def export_audit(
    service: Served, caller: Reviewer, format: Literal["csv", "jsonl"] = "csv"
) -> Response:
    """The whole log, oldest first."""
    pieces = (_csv if format == "csv" else _json_lines)(service.audit)
    headers = {"Content-Disposition": f'attachment; filename="seenit-audit.{format}"'}
    return StreamingResponse(pieces, headers=headers, media_type=EXPORTS[format])
