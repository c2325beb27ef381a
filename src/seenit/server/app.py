"""The ASGI application: the API, the page, and what monitoring reads."""

import mimetypes
from asyncio import Semaphore
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from seenit import __version__
from seenit.server.gate import Gate
from seenit.server.problems import ErrorBody, reshape_errors
from seenit.server.routes import access, evidence, jobs, references, reviews, submit
from seenit.server.routes.common import Served
from seenit.server.service import QUICK_VIEWERS, SLOW_VIEWERS, Service

API = "/api/v1"
STATIC = Path(__file__).parent / "static"
site = APIRouter(include_in_schema=False)


@site.api_route("/", methods=["GET", "HEAD"])
async def page() -> Response:
    return FileResponse(STATIC / "index.html")


@site.get("/docs")
async def docs() -> Response:
    return RedirectResponse("./#/api")


@site.api_route("/healthz", methods=["GET", "HEAD"])
async def health() -> dict[str, str]:
    return {"status": "ok"}


@site.get("/metrics")
def metrics(service: Served) -> Response:
    return Response(service.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="seenit",
        summary="Register videos, images and sound, and find them again in any upload.",
        version=__version__,
        openapi_url=f"{API}/openapi.json",
        # FastAPI's own pages load from a CDN, so the app shows the API instead.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.state.quick, app.state.slow = Semaphore(QUICK_VIEWERS), Semaphore(SLOW_VIEWERS)
    app.add_middleware(Gate, service=service)
    reshape_errors(app, service)
    error = {"model": ErrorBody, "description": "An error"}
    for module in submit, jobs, evidence, references, reviews, access:
        app.include_router(
            module.router,
            prefix=API,
            responses={"4XX": error, "5XX": error},
            # For the schema only: the gate has checked the token already.
            dependencies=[Depends(HTTPBearer(auto_error=False))],
        )
    app.include_router(site)
    # Windows takes types from its registry, where scripts are often plain text.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/assets", StaticFiles(directory=STATIC / "assets"))
    return app
