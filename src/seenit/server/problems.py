"""Every error has one shape: {"error": {"code": ..., "message": ...}}."""

import errno
import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.routing import compile_path

from seenit.errors import LibraryError, SeenitError, UnreadableError
from seenit.server.runner import QueueFullError
from seenit.server.service import UNEXPECTED, Service

RETRY_SECONDS = 5
log = logging.getLogger(__name__)


class ErrorDetail(BaseModel):
    code: str = Field(description="For programs, such as `queue_full`.")
    message: str = Field(description="For people.")


class ErrorBody(BaseModel):
    error: ErrorDetail


class Problem(HTTPException):
    def __init__(
        self, status: int, code: str, message: str, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(status, message, headers)
        self.code = code

    def response(self) -> JSONResponse:
        message = self.detail.encode(errors="replace").decode()
        body = ErrorBody(error=ErrorDetail(code=self.code, message=message))
        return JSONResponse(body.model_dump(), self.status_code, self.headers)


def not_found(thing: str) -> Problem:
    return Problem(404, "not_found", f"there is no such {thing}")


def invalid(message: str) -> Problem:
    return Problem(422, "invalid", message)


def disk_full() -> Problem:
    return Problem(507, "disk_full", "the server has no room on its disk for this upload")


def _fault(error: dict[str, Any]) -> str:
    """Pydantic's words, except where they leave a caller guessing."""
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "json_invalid":
        return f"the body is not valid JSON: {error['ctx']['error']}"
    if isinstance(error.get("input"), bytes):
        return "send the body as JSON, with `Content-Type: application/json`"
    if error["type"] == "extra_forbidden":
        return f"{place}: there is no such option, and /docs lists those that there are"
    return f"{place}: {error['msg']}"


def as_problem(error: Exception, service: Service) -> Problem:
    match error:
        case Problem():
            return error
        case HTTPException(status_code=404):
            return not_found("address: /docs lists the API's, which start with /api/v1")
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return Problem(error.status_code, code, error.detail, dict(error.headers or {}))
        case RequestValidationError():
            return invalid("; ".join(map(_fault, error.errors()[:5])))
        case ClientDisconnect():
            return Problem(400, "cut_short", "the caller hung up")
        case QueueFullError():
            return Problem(429, "queue_full", str(error), {"Retry-After": str(RETRY_SECONDS)})
        case UnreadableError():
            return Problem(422, "unreadable", service.explain(error))
        case LibraryError():
            log.error("the library can't be used", extra={"cause": str(error)})
            return Problem(503, "library_unavailable", service.explain(error))
        case SeenitError():
            return invalid(service.explain(error))
        case OSError(errno=errno.ENOSPC):
            return disk_full()
    log.error("the request failed", exc_info=error)
    return Problem(500, "internal", UNEXPECTED)


def reshape_errors(app: FastAPI, service: Service) -> None:
    """Replace FastAPI's own handlers. All other errors rise to the gate."""

    async def answer(request: Request, error: Exception) -> JSONResponse:
        response = as_problem(error, service).response()
        if "Allow" in response.headers:
            # The router names the methods of only the first endpoint at this path.
            methods = set(response.headers["Allow"].split(", "))
            for path, operations in app.openapi()["paths"].items():
                if compile_path(path)[0].match(request.scope["path"]):
                    methods.update(map(str.upper, operations))
            response.headers["Allow"] = ", ".join(sorted(methods))
        return response

    for kind in HTTPException, RequestValidationError:
        app.add_exception_handler(kind, answer)
