"""Who gets in. Every request passes here before its body is read."""

import ipaddress
import re

from fastapi import Depends, Request
from fastapi.datastructures import Headers
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from notegate.config.web import Web, browser_origin
from notegate.hosts.web.problems import Problem, Refused
from notegate.hosts.web.tokens import Role, Tokens

_HOST = re.compile(r"(?:\[(?P<v6>[^\]]+)\]|(?P<name>[^:]+?)\.?)(?::\d+)?")
_PRIVATE = ("/api", "/metrics")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class SiteGuard:
    """Turns away other sites' pages: by their `Origin`, and by `Host` if they rebind a name."""

    def __init__(self, app: ASGIApp, settings: Web) -> None:
        self._app = app
        self._origins = set(map(browser_origin, settings.origins))
        self._names = {"localhost", *map(str.lower, settings.names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        app = self._app
        if not self._is_ours(host):
            app = Refused(Problem.UNKNOWN_HOST).response()
        elif origin not in (None, f"http://{host}", *self._origins):
            app = Refused(Problem.UNKNOWN_ORIGIN).response()
        await app(scope, receive, send_with_headers)

    def _is_ours(self, host: str) -> bool:
        found = _HOST.fullmatch(host)
        if found is None:
            return False
        if found["name"] in self._names:
            return True
        try:
            ipaddress.ip_address(found["v6"] or found["name"])
        except ValueError:
            return False
        return True


class TokenGuard:
    """Lets only a token's bearer reach the API, and leaves their role in `request.state`."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["path"].startswith(_PRIVATE):
            offered = Headers(scope=scope).get("authorization")
            scheme, token = get_authorization_scheme_param(offered)
            role = self._tokens.role(token) if scheme.lower() == "bearer" else None
            scope["state"]["role"] = role
            if role is None:
                app = Refused(Problem.NO_TOKEN).response()
        await app(scope, receive, send)


async def _kiosk(request: Request) -> None:
    if request.state.role is not Role.KIOSK:
        raise Refused(Problem.KIOSK_ONLY)


async def _operator(request: Request) -> None:
    if request.state.role is not Role.OPERATOR:
        raise Refused(Problem.OPERATOR_ONLY)


KIOSK_ONLY, OPERATOR_ONLY = Depends(_kiosk), Depends(_operator)
BEARER = Depends(
    HTTPBearer(auto_error=False, description="`<state>/token` or `<state>/operator-token`.")
)
"""Tells the OpenAPI document what `TokenGuard` enforces."""
