"""What every request passes before it reaches a route."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor.settings.web import WebSettings, is_loopback
from monitor.web.access import Access

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(
        self, app: ASGIApp, settings: WebSettings, access: Access, public: set[str]
    ) -> None:
        """Every path but the `public` ones needs the password, if there is one."""
        self._app = app
        self._access = access
        self._public = public
        self._loopback_only = is_loopback(settings.host)
        self._names = set(settings.allowed_hosts)
        if not self._loopback_only:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(HTTPConnection(scope))
        except HTTPException as refusal:
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})
            else:
                response = JSONResponse(
                    {"detail": refusal.detail}, refusal.status_code, refusal.headers
                )
                await response(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check(self, connection: HTTPConnection) -> None:
        headers = connection.headers
        host = headers.get("host", "")
        if not self._is_ours(host):
            raise HTTPException(403, "unknown host name; add it to web.allowed_hosts")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "requests from other sites are refused")
        if connection.scope["path"] not in self._public:
            self._access.require(connection)

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this computer, so names must be known."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._names or is_loopback(name):
                return True
            ip_address(name)
            return not self._loopback_only
        return False
