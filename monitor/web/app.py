"""The routes, the page's files and the guard, put together."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from monitor.errors import UserError
from monitor.live.monitor import Monitor
from monitor.redaction import redact
from monitor.settings.tuning import StaleTuningError
from monitor.web import events, status, tuning
from monitor.web.access import SESSION_PATH, Access
from monitor.web.guard import Guard
from monitor.web.pictures import Pictures

_LARGEST_BODY = 1_000_000
_PAGE = Path(__file__).with_name("page")
# Stated here because Windows takes them from the registry, where .js is often plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(monitor: Monitor) -> FastAPI:
    app = FastAPI(
        title="smoke-monitor",
        version=version("smoke-monitor"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two load from a CDN
        redoc_url=None,
        max_body_size=_LARGEST_BODY,
        exception_handlers={RequestValidationError: _bad_request, UserError: _refused},
    )
    app.state.monitor = monitor
    app.state.access = access = Access(lambda: monitor.settings.web.password)
    routers = access.routes(), status.router, Pictures().routes(), events.router, tuning.router
    for router in routers:
        app.include_router(router)
    files = {
        f"/{path.relative_to(_PAGE).as_posix()}".removesuffix("index.html"): path
        for path in _PAGE.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    for address, path in files.items():
        app.add_route(address, _serve(path), include_in_schema=False)
    public = {*files, SESSION_PATH, status.HEALTH_PATH}
    app.add_middleware(Guard, monitor.settings.web, access, public)
    return app


def _serve(path: Path) -> Callable[[Request], Response]:
    return lambda _: Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])


async def _bad_request(request: Request, error: RequestValidationError) -> Response:
    """One line. FastAPI's own answer repeats the input, which may be a password."""
    first = error.errors()[0]
    if first["loc"][0] == "body" and "json" not in request.headers.get("content-type", ""):
        return JSONResponse({"detail": "send a body with Content-Type: application/json"}, 415)
    if first["type"] == "json_invalid":
        return JSONResponse({"detail": f"the body is not JSON: {first['ctx']['error']}"}, 422)
    key = ".".join(str(part) for part in first["loc"][1:]) or first["loc"][0]
    return JSONResponse({"detail": f"{key}: {first['msg'].removeprefix('Value error, ')}"}, 422)


async def _refused(_: Request, error: UserError) -> Response:
    code = 409 if isinstance(error, StaleTuningError) else 422
    return JSONResponse({"detail": redact(str(error))}, code)
