"""Tokens, a browser's session, and what a client needs to know about the server."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from seenit import __version__
from seenit.server.gate import cookie_name
from seenit.server.limits import SESSION_LIFE
from seenit.server.problems import Problem, not_found
from seenit.server.routes.common import Admin, Caller, Served
from seenit.server.shapes import Body
from seenit.server.tokens import LONGEST_NAME, NewToken, Role, Token

router = APIRouter(tags=["Access"])


class Session(BaseModel):
    token: Token
    version: str
    library_empty: bool
    flag: float
    review: float
    upload_bytes: int
    retention_days: float


class TokenRequest(Body):
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    role: Role = "submit"


def _set_cookie(request: Request, response: Response, secret: str, seconds: int) -> None:
    # With no path, the cookie is sent under /api/v1 only, wherever a proxy puts that.
    secure, name = request.url.scheme == "https", cookie_name(request)
    response.set_cookie(
        name, secret, seconds, path=None, secure=secure, httponly=True, samesite="strict"
    )


@router.get("/session")
def get_session(service: Served, caller: Caller) -> Session:
    """The caller's token, and the server's thresholds and limits."""
    return Session(
        token=caller,
        version=__version__,
        library_empty=not len(service.library),
        flag=service.policy.flag,
        review=service.policy.review,
        upload_bytes=service.limits.upload_bytes,
        retention_days=service.limits.retention_days,
    )


@router.post("/session")
def sign_in(request: Request, response: Response, service: Served, caller: Caller) -> Session:
    """Exchange a token for a browser's cookie."""
    if "authorization" not in request.headers:
        raise Problem(403, "forbidden", "signing in takes a token: a session can't renew itself")
    secret = service.tokens.open_session(caller)
    _set_cookie(request, response, secret, int(SESSION_LIFE.total_seconds()))
    return get_session(service, caller)


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, service: Served) -> None:
    """End the cookie's session. The token stays valid."""
    service.tokens.close_session(request.cookies.get(cookie_name(request), ""))
    _set_cookie(request, response, "", 0)


@router.get("/tokens")
def list_tokens(service: Served, caller: Admin) -> list[Token]:
    """Every token, without its secret."""
    return service.tokens.all()


@router.post("/tokens", status_code=201)
def create_token(caller: Admin, body: TokenRequest, service: Served) -> NewToken:
    """The answer holds the secret, which can't be shown again."""
    return service.tokens.create(body.name, body.role, caller.actor)


@router.delete("/tokens/{id}")
def revoke_token(id: str, service: Served, caller: Admin) -> Token:
    """It stops working at once, and so do the browsers that signed in with it."""
    if not (token := service.tokens.get(id)):
        raise not_found("token")
    return service.tokens.revoke(token, caller.actor)
