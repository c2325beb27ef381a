"""What every request passes through, before a byte of its body is read."""

import logging
import time
from urllib.parse import urlsplit

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seenit.server import limits
from seenit.server.problems import Problem, as_problem
from seenit.server.service import Service
from seenit.server.tokens import Token, Tokens

OPEN_PATHS = {"/", "/docs", "/healthz"}
ASSETS = "/assets/"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
log = logging.getLogger(__name__)


def cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host, and each server needs its own."""
    server = request.scope.get("server")
    return f"seenit_{server[1] if server else ''}"


def _from_another_site(headers: Headers) -> bool:
    """Browsers set these headers and pages can't. Other clients send neither."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    if origin := headers.get("origin"):
        try:
            return urlsplit(origin).netloc.lower() != headers.get("host", "").lower()
        except ValueError:
            return True
    return False


def _caller(request: Request, tokens: Tokens) -> Token:
    if "authorization" in request.headers:
        scheme, _, secret = request.headers["authorization"].partition(" ")
        token = tokens.holder(secret.strip()) if scheme.lower() == "bearer" else None
    else:
        token = tokens.session_holder(request.cookies.get(cookie_name(request), ""))
    if not token:
        message = "this needs a valid token, sent as `Authorization: Bearer TOKEN`"
        raise Problem(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})
    if _from_another_site(request.headers):
        raise Problem(403, "cross_site", "requests from other sites' pages are refused")
    return token


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuse a body over `request.state.body_limit`, which only an upload raises."""
    received, declared = 0, int(request.headers.get("content-length", 0))
    request.state.body_limit = limits.JSON_BYTES
    ended = False

    def enforce(size: int) -> None:
        if size > (most := request.state.body_limit):
            message = f"the request is over the limit of {most / limits.MEGABYTE:g} MB"
            raise Problem(413, "too_large", message)

    async def limited() -> Message:
        nonlocal received, ended
        if ended:
            return await receive()
        enforce(declared)
        with anyio.move_on_after(limits.SILENCE_SECONDS):
            message = await receive()
            received += len(message.get("body", b""))
            ended = not message.get("more_body")
            enforce(received)
            return message
        raise Problem(408, "timeout", f"nothing arrived for {limits.SILENCE_SECONDS} s")

    return limited


class Gate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started, status = Request(scope), time.monotonic(), 0
        is_open = scope["path"] in OPEN_PATHS or scope["path"].startswith(ASSETS)

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.update(HEADERS)
                # A removed reference must not live on in a browser's cache.
                headers["Cache-Control"] = "no-cache" if is_open else "no-store"
            await send(message)

        try:
            if not is_open:
                tokens = self._service.tokens
                request.state.caller = await run_in_threadpool(_caller, request, tokens)
            await self._app(scope, _limited(request, receive), send_guarded)
        except Exception as error:
            if status:
                raise
            await as_problem(error, self._service).response()(scope, receive, send_guarded)
        finally:
            self._observe(request, status, time.monotonic() - started, quiet=is_open)
        return None

    def _observe(self, request: Request, status: int, seconds: float, quiet: bool) -> None:
        route = getattr(request.scope.get("route"), "path", "other")
        self._service.metrics.request(request.method, route, status, seconds)
        if not quiet:
            caller = getattr(request.state, "caller", None)
            facts = {"method": request.method, "path": request.scope["path"], "status": status}
            who = {"token": caller and caller.id, "client": request.client and request.client.host}
            log.info("request", extra=facts | who | {"seconds": seconds})
