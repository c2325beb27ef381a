"""What the endpoints share: the caller, roles, and finding things by id."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Depends, Request

from seenit.server.problems import Problem, not_found
from seenit.server.records import Record
from seenit.server.service import Service
from seenit.server.tokens import Role, Token
from seenit.types import Reference


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def require(caller: Token, role: Role, what: str = "this") -> None:
    if not caller.can(role):
        raise Problem(403, "forbidden", f"{what} needs the {role} role, not {caller.role}")


def _caller_with(role: Role) -> Callable[[Request], Awaitable[Token]]:
    async def caller(request: Request) -> Token:
        token: Token = request.state.caller
        require(token, role)
        return token

    return caller


Served = Annotated[Service, Depends(_service)]
Caller = Annotated[Token, Depends(_caller_with("submit"))]
Reviewer = Annotated[Token, Depends(_caller_with("review"))]
Admin = Annotated[Token, Depends(_caller_with("admin"))]


def visible_job(id: str, service: Served, caller: Caller) -> Record:
    """To a submit token, others' jobs don't exist."""
    job = service.records.get(id)
    if not job or not (job.owner == caller.id or caller.can("review")):
        raise not_found("job")
    return job


def visible_reference(id: str, service: Served, caller: Reviewer) -> Reference:
    if not (reference := service.library.store.by_id(id)):
        raise not_found("reference")
    return reference


VisibleJob = Annotated[Record, Depends(visible_job)]
VisibleReference = Annotated[Reference, Depends(visible_reference)]


def answers_with(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entry of an answer that isn't JSON."""
    return {200: {"description": "The file", "content": {name: {} for name in media_types}}}
