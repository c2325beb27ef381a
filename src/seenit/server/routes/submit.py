"""Uploads that become jobs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field, ValidationError
from starlette.concurrency import run_in_threadpool

from seenit.analyses.repeats import LEAST_SHORTEST
from seenit.reports.words import counted
from seenit.server import uploads
from seenit.server.limits import FILES_A_JOB, LONGEST_WAIT
from seenit.server.problems import Problem, invalid
from seenit.server.records import JobKind
from seenit.server.routes.common import Admin, Caller, Served, require
from seenit.server.routes.jobs import Wait, Waiting, latest
from seenit.server.shapes import (
    AddJob,
    CheckJob,
    CompareJob,
    DuplicatesJob,
    JobBase,
    Name,
    RepeatsJob,
    ShotsJob,
)
from seenit.settings import DEFAULT_COLLECTION
from seenit.structure.repeats import SHORTEST

router = APIRouter()
Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class Options(Waiting):
    """Each may be a query parameter or a field of the form."""

    name: Name | None = Field(None, description="What to call the file, if there is only one.")


class CheckOptions(Options):
    min_score: float | None = Field(None, ge=0, le=1, description="Also list weaker matches.")


class AddOptions(Options):
    wait: Wait = LONGEST_WAIT
    collection: Name = DEFAULT_COLLECTION
    label: Name | None = None
    previews: bool = Field(True, description="Keep small pictures, to verify with and to show.")


class RepeatsOptions(Options):
    shortest: float = Field(
        SHORTEST, ge=LEAST_SHORTEST, description="Seconds of the shortest repeat."
    )


def _merged(options: Options, fields: dict[str, str]) -> Options:
    given = options.model_dump(exclude_none=True)
    try:
        return options.model_validate(given | {key: text for key, text in fields.items() if text})
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


@dataclass
class Submission:
    request: Request
    response: Response
    service: Served
    caller: Caller

    async def start(self, kind: JobKind, options: Options, fewest: int = 1, most: int = 1) -> Any:
        service = self.service
        self.request.state.body_limit = service.limits.upload_bytes
        with service.runner.admit() as id:
            try:
                intake = await uploads.receive(self.request, service.state.uploads / id, most)
                if len(intake.files) < fewest:
                    raise invalid(
                        f"this needs {counted(fewest, 'file')}, and got {len(intake.files)}: "
                        "a file's part has a `filename`, as from `curl -F file=@clip.mp4`"
                    )
                options = _merged(options, intake.fields)
                if options.name and len(intake.files) == 1:
                    intake.rename(options.name)
                settings = options.model_dump(exclude={"wait", "name"}, exclude_none=True)
                if kind == "check" and "min_score" in settings:
                    # Scores under the threshold would guide someone who is tuning an evasion.
                    require(self.caller, "review", "min_score")
                row = id, kind, self.caller.id, settings, intake.files
                await run_in_threadpool(service.records.insert, *row)
            except Exception:
                await run_in_threadpool(service.retention.delete_folder, id)
                raise
        job = await latest(id, options.wait, service, self.caller)
        self.response.status_code = 200 if job["finished"] else 202
        path = self.request.url.path.rpartition("/")[0]
        self.response.headers["Location"] = f"{path}/{'checks' if kind == 'check' else 'jobs'}/{id}"
        return job


Submitted = Annotated[Submission, Depends()]


def takes_files(
    path: str, job: type[JobBase], tag: str, fewest: int = 1, most: int = 1
) -> Callable[[Endpoint], Endpoint]:
    """`router.post`, describing a body that FastAPI doesn't parse."""
    one = {"type": "string", "format": "binary"}
    files = {"type": "array", "items": one, "minItems": fewest, "maxItems": most}
    form = {"type": "object", "properties": {"file": one if most == 1 else files}}
    content: dict[str, Any] = {"multipart/form-data": {"schema": form | {"required": ["file"]}}}
    if fewest == 1:
        content["application/octet-stream"] = {"schema": one}
    return router.post(
        path,
        tags=[tag],
        response_model=job,
        response_description="The job has finished",
        responses={202: {"model": job, "description": "The job is accepted, and will finish"}},
        openapi_extra={"requestBody": {"required": True, "content": content}},
    )


@takes_files("/checks", CheckJob, "Checks")
async def check(options: Annotated[CheckOptions, Query()], submission: Submitted) -> Any:
    """Look for references in one file."""
    if not await run_in_threadpool(len, submission.service.library):
        raise Problem(409, "library_empty", "the library is empty: add a reference first")
    return await submission.start("check", options)


@takes_files("/references", AddJob, "References")
async def add_reference(
    options: Annotated[AddOptions, Query()], submission: Submitted, caller: Admin
) -> Any:
    """Register one file. Unlike other jobs, this waits for its result unless told `wait=0`."""
    return await submission.start("add", options)


@takes_files("/compare", CompareJob, "Analyses", 2, 2)
async def compare(options: Annotated[CheckOptions, Query()], submission: Submitted) -> Any:
    """Look for the second file in the first. The library plays no part."""
    return await submission.start("compare", options, 2, 2)


@takes_files("/shots", ShotsJob, "Analyses")
async def shots(options: Annotated[Options, Query()], submission: Submitted) -> Any:
    """Split a video at its cuts, fades and dissolves."""
    return await submission.start("shots", options)


@takes_files("/repeats", RepeatsJob, "Analyses", 1, FILES_A_JOB)
async def repeats(options: Annotated[RepeatsOptions, Query()], submission: Submitted) -> Any:
    """Find what airs more than once, within one recording or across several."""
    return await submission.start("repeats", options, 1, FILES_A_JOB)


@takes_files("/duplicates", DuplicatesJob, "Analyses", 2, FILES_A_JOB)
async def duplicates(options: Annotated[Options, Query()], submission: Submitted) -> Any:
    """Group the copies among these files, the best first."""
    return await submission.start("duplicates", options, 2, FILES_A_JOB)
