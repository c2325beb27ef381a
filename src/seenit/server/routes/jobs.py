"""Reading and deleting jobs of every kind."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from seenit.server.limits import LONGEST_WAIT
from seenit.server.problems import Problem, not_found
from seenit.server.records import JobKind, Record
from seenit.server.reviews import outcome
from seenit.server.routes.common import Caller, Served, VisibleJob, require, visible_job
from seenit.server.service import Service
from seenit.server.shapes import CheckJob, Job, Page, Paging, Strict
from seenit.server.tokens import Token
from seenit.types import Verdict

router = APIRouter()

Wait = Annotated[
    Annotated[float, Field(ge=0, le=LONGEST_WAIT)] | bool,
    Field(description=f"Seconds to wait for the result; `true` is {LONGEST_WAIT:g}."),
]


class Waiting(Strict):
    wait: Wait = 0.0


class CheckFilter(Paging):
    verdict: Verdict | None = None


class JobFilter(CheckFilter):
    kind: JobKind | None = None


async def until_finished(service: Service, id: str, wait: float | bool) -> None:
    if wait and (place := service.runner.place(id)) and not service.runner.stopping.is_set():
        seconds = LONGEST_WAIT if wait is True else wait
        await asyncio.wait([asyncio.wrap_future(place.left)], timeout=seconds)


def _anonymous(result: dict[str, Any]) -> dict[str, Any]:
    """A reference's path and label may say what it shows."""
    matches = [match | {"reference": match["id"], "label": None} for match in result["matches"]]
    return result | {"matches": matches}


def shown(job: Record, service: Service, caller: Token) -> dict[str, Any]:
    view = vars(job) | {"submitted_by": job.owner_name}
    if job.finished:
        view |= {"state": "failed" if job.error else "done", "progress": 1}
    elif (place := service.runner.place(job.id)) and place.running:
        view |= {"state": "running", "progress": place.progress}
    else:
        view |= {"state": "queued", "progress": 0}
    if job.kind == "check":
        findings = service.reviews.findings(job.id) if job.finished else []
        view |= {"findings": findings, "outcome": outcome(findings) if job.finished else None}
        if job.result and not caller.can("review"):
            view["result"] = _anonymous(job.result)
    return view


async def latest(id: str, wait: float | bool, service: Service, caller: Token) -> dict[str, Any]:
    await until_finished(service, id, wait)
    return await run_in_threadpool(lambda: shown(visible_job(id, service, caller), service, caller))


def _page(chosen: CheckFilter, kind: JobKind | None, service: Service, caller: Token) -> Any:
    owner = None if caller.can("review") else caller.id
    jobs, total = service.records.newest(owner, kind, chosen.verdict, chosen.limit, chosen.offset)
    return {"items": [shown(job, service, caller) for job in jobs], "total": total}


@router.get("/checks", response_model=Page[CheckJob], tags=["Checks"])
def list_checks(chosen: Annotated[CheckFilter, Query()], service: Served, caller: Caller) -> Any:
    """Newest first. A submit token sees only its own."""
    return _page(chosen, "check", service, caller)


@router.get("/checks/{id}", response_model=CheckJob, tags=["Checks"])
async def get_check(
    job: VisibleJob, waiting: Annotated[Waiting, Query()], service: Served, caller: Caller
) -> Any:
    """Its progress, then its result and what people decided about it."""
    if job.kind != "check":
        raise not_found("check")
    return await latest(job.id, waiting.wait, service, caller)


@router.get("/jobs", response_model=Page[Job], tags=["Jobs"])
def list_jobs(chosen: Annotated[JobFilter, Query()], service: Served, caller: Caller) -> Any:
    """Jobs of every kind, newest first. A submit token sees only its own."""
    return _page(chosen, chosen.kind, service, caller)


@router.get("/jobs/{id}", response_model=Job, tags=["Jobs"])
async def get_job(
    job: VisibleJob, waiting: Annotated[Waiting, Query()], service: Served, caller: Caller
) -> Any:
    """Its progress, then its result."""
    return await latest(job.id, waiting.wait, service, caller)


@router.delete("/jobs/{id}", status_code=204, tags=["Jobs"])
def delete_job(job: VisibleJob, service: Served, caller: Caller) -> None:
    """Delete a job with its files. A check, or someone else's job, needs the admin role."""
    if job.kind in ("check", "add") or job.owner != caller.id:
        require(caller, "admin")
    if not job.finished and (place := service.runner.place(job.id)) and place.running:
        raise Problem(409, "running", "the job is running: delete it when it has finished")
    service.retention.delete_job(job.id)
    file = job.files[0]
    service.audit.record(
        caller.actor, "delete_job", file.name, sha256=file.sha256, verdict=job.verdict
    )
