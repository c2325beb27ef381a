"""What the evidence view shows of a job's files. No picture is ever written to the disk."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi import Path as InPath
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from seenit.boundaries.results import Shots
from seenit.errors import UnreadableError
from seenit.library import Library
from seenit.server import viewing
from seenit.server.analyses import own_library, shots_of
from seenit.server.problems import Problem, not_found
from seenit.server.records import Record
from seenit.server.routes.common import Caller, Served, VisibleJob, answers_with, require
from seenit.server.shapes import Frame, Matrix, Seconds, Strict, Window
from seenit.server.text import to_json

router = APIRouter(prefix="/jobs/{id}", tags=["Evidence"])
T = TypeVar("T")


class Moment(Strict):
    time: Seconds = 0
    side: Annotated[int, Query(ge=16, le=1600)] = 320


def _kept(job: VisibleJob) -> Record:
    if not job.finished:
        raise Problem(409, "unfinished", "the job hasn't finished")
    if not job.kept_until:
        raise Problem(410, "deleted", "the upload has been deleted")
    return job


def _file(job: Annotated[Record, Depends(_kept)], position: Annotated[int, InPath(ge=0)]) -> Path:
    if position >= len(job.files):
        raise not_found("file")
    return job.paths[position]


@dataclass
class Viewer:
    """Waits for the viewing workers without using up the threads that answer other requests."""

    request: Request
    service: Served

    async def call(self, function: Callable[..., T], *args: Any, slow: bool = False) -> T:
        lanes = self.request.app.state
        async with lanes.slow if slow else lanes.quick:
            # A moderator who moves on quickly leaves requests behind.
            if await self.request.is_disconnected():
                raise ClientDisconnect
            return await run_in_threadpool(function, *args)

    def in_worker(self, function: Callable[..., T], *args: Any) -> T:
        return self.service.viewer.executor.submit(function, *args).result()

    async def decode(self, function: Callable[..., T], *args: Any) -> T:
        return await self.call(self.in_worker, function, *args)

    async def cached(
        self, path: Path, media_type: str, write: Callable[[Path], Any], slow: bool = True
    ) -> Response:
        """A file made once, beside the upload, and deleted with it."""

        def make() -> None:
            draft = path.with_name(secrets.token_hex(8))
            try:
                if not path.exists():
                    write(draft)
                    draft.replace(path)
            except FileNotFoundError as error:
                raise UnreadableError("the upload has been deleted") from error
            finally:
                draft.unlink(missing_ok=True)

        if not path.exists():
            await self.call(make, slow=slow)
        return FileResponse(path, media_type=media_type)

    async def cached_json(
        self, path: Path, compute: Callable[[], object], slow: bool = True
    ) -> Response:
        return await self.cached(
            path,
            "application/json",
            lambda draft: draft.write_text(to_json(compute()), "utf-8"),
            slow,
        )


KeptJob = Annotated[Record, Depends(_kept)]
File = Annotated[Path, Depends(_file)]
Viewing = Annotated[Viewer, Depends()]


@router.get("/files/{position}", response_model=viewing.Shape)
async def describe_file(path: File, viewer: Viewing) -> Response:
    """The kind, length and size of one of a job's files, counted from 0."""
    cache = path.with_suffix(".shape")
    return await viewer.cached_json(
        cache, lambda: viewer.in_worker(viewing.shape, path), slow=False
    )


@router.get(
    "/files/{position}/original",
    response_class=Response,
    responses=answers_with("application/octet-stream"),
)
def download_file(path: File, job: KeptJob, position: int) -> Response:
    """The bytes as they were uploaded, always as a download. Takes `Range`."""
    name = job.files[position].name
    return FileResponse(path, media_type="application/octet-stream", filename=name)


@router.get("/files/{position}/frames")
async def file_frames(
    path: File, window: Annotated[Window, Query()], viewer: Viewing
) -> list[Frame]:
    """Up to eight pictures a second, whatever the file's format."""
    end = window.start + window.seconds
    return list(map(Frame.of, await viewer.decode(viewing.frames, path, window.start, end)))


@router.get(
    "/files/{position}/picture", response_class=Response, responses=answers_with("image/jpeg")
)
async def file_picture(path: File, moment: Annotated[Moment, Query()], viewer: Viewing) -> Response:
    """The picture at one moment, shrunk to fit `side` pixels."""
    if not (preview := await viewer.decode(viewing.picture, path, moment.time, moment.side)):
        raise not_found("picture")
    return Response(preview.jpeg, media_type="image/jpeg")


@router.get("/files/{position}/sound", response_class=Response, responses=answers_with("audio/wav"))
async def file_sound(path: File, viewer: Viewing) -> Response:
    """The first sound track at telephone quality, whatever the file's format."""
    return await viewer.cached(
        path.with_suffix(".wav"),
        "audio/wav",
        lambda draft: viewer.in_worker(viewing.write_sound, path, draft),
    )


@router.get("/files/{position}/shots", response_model=Shots)
async def file_shots(path: File, job: KeptJob, position: int, viewer: Viewing) -> Response:
    """Where a video's shots begin and end."""
    cache = path.with_suffix(".shots")
    return await viewer.cached_json(cache, lambda: shots_of(job, position, viewer.service.viewer))


def _matrix(library: Library, path: Path, id: str) -> dict[str, object]:
    found = library.similarity(path, id)
    return {
        name: getattr(found, name).astype(float).round(2).tolist() for name in Matrix.model_fields
    }


@router.get("/similarity", response_model=Matrix)
async def similarity(
    job: KeptJob, viewer: Viewing, caller: Caller, reference: str | None = None
) -> Response:
    """Each moment of a check's upload against each of a `reference`, or of a comparison's files."""
    lender, path = viewer.service.viewer, job.paths[0]
    if job.kind == "compare" and job.result:

        def compared() -> object:
            with own_library(job, lender) as library:
                return _matrix(library, path, next(iter(library)).id)

        return await viewer.cached_json(job.folder / "similarity", compared)
    require(caller, "review")
    if job.kind != "check" or not (found := lender.store.by_id(reference or "")):
        raise not_found("reference")
    cache = job.folder / f"similarity-{found.id}"
    return await viewer.cached_json(cache, lambda: _matrix(lender, path, found.id))
