"""The application: the routes, the guards in front of them, and the page."""

from functools import partial
from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from notegate.acceptor.commands import Reply
from notegate.acceptor.database import JournalError
from notegate.config.web import browser_origin
from notegate.errors import NotegateError
from notegate.hosts.web.control import control_routes
from notegate.hosts.web.device import Device
from notegate.hosts.web.guard import BEARER, SiteGuard, TokenGuard
from notegate.hosts.web.metrics import metrics_routes
from notegate.hosts.web.problems import REFUSALS, Problem, Refused, error_response
from notegate.hosts.web.simulation import simulation_routes
from notegate.hosts.web.watch import VERSION, watch_routes

BODY_LIMIT = 64 << 10
PAGE = Path(__file__).with_name("page")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def make_app(device: Device) -> FastAPI:
    setup = device.setup
    cors = Middleware(
        CORSMiddleware,
        allow_origins=set(map(browser_origin, setup.settings.origins)),
        allow_methods=("GET", "POST"),
        allow_headers=("Authorization", "Last-Event-ID"),
        allow_private_network=True,
    )
    app = FastAPI(
        title="Notegate",
        version=VERSION,
        summary="A banknote acceptor. Every command is safe to repeat.",
        # The framework's own documentation pages load scripts from other sites.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        max_body_size=BODY_LIMIT,
        middleware=[
            Middleware(SiteGuard, setup.settings),
            cors,
            Middleware(TokenGuard, setup.tokens),
        ],
        exception_handlers=dict.fromkeys(
            (Refused, NotegateError, RequestValidationError, HTTPException), _refuse
        ),
    )
    include = partial(app.include_router, dependencies=[BEARER], responses=REFUSALS)
    include(watch_routes(device), prefix="/api")
    include(control_routes(device), prefix="/api")
    if setup.layout is not None:
        include(simulation_routes(device, setup.layout), prefix="/api")
    include(metrics_routes(device))

    for file in (file for suffix in _TYPES for file in PAGE.glob(f"*{suffix}")):
        path = "/" if file.suffix == ".html" else f"/page/{file.name}"
        app.add_route(path, partial(_send, file.read_bytes(), _TYPES[file.suffix]))
    return app


async def _send(content: bytes, media_type: str, _request: Request) -> Response:
    return Response(content, media_type=media_type)


async def _refuse(_request: Request, error: Exception) -> Response:
    match error:
        case Refused():
            return error.response()
        case HTTPException():
            word = HTTPStatus(error.status_code).phrase.lower().replace(" ", "_")
            return error_response(error.status_code, word, error.detail, error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            if isinstance(error.body, bytes):
                return Refused(Problem.INVALID, "Send JSON, as application/json.").response()
            place = ascii(".".join(map(str, first["loc"]))[:80])
            return Refused(Problem.INVALID, f"{place}: {first['msg']}").response()
        case JournalError():
            return Refused(Reply.JOURNAL_FAILED, str(error)).response()
        case _:
            return Refused(Problem.INVALID, str(error)).response()
