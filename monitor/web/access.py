"""The password: sessions for browsers, a header for programs, and a limit on guesses."""

import base64
import hashlib
import hmac
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request, Response
from pydantic import SecretStr
from starlette.requests import HTTPConnection

log = logging.getLogger(__name__)

SESSION_PATH = "/api/session"
_SESSION_S = 90 * 86400
_GUESS_WINDOW_S = 60
_GUESSES_PER_CLIENT = 5
_GUESSES_IN_ALL = 60


class Access:
    """Use it on the server's event loop only."""

    def __init__(self, stated_password: Callable[[], SecretStr | None]) -> None:
        self._stated_password = stated_password
        self._password = self._key = b""
        self._wrong: deque[tuple[float, str]] = deque()
        self._follow_settings()

    def require(self, connection: HTTPConnection) -> None:
        self._follow_settings()
        if not self._password:
            return
        expiry, _, signature = connection.cookies.get(_cookie_name(connection), "").partition(".")
        signed = hmac.compare_digest(signature.encode(), self._sign(expiry).encode())
        if signed and int(expiry) > time.time():
            return
        guess = _password_in(connection.headers.get("authorization", ""))
        if guess is None:
            raise _unauthorized("sign in first")
        self._try(connection, guess)

    def routes(self) -> APIRouter:
        router = APIRouter()

        @router.post(SESSION_PATH, status_code=204)
        async def sign_in(
            request: Request, response: Response, password: Annotated[str, Body(embed=True)]
        ) -> None:
            self._follow_settings()
            self._try(request, password.encode(errors="replace"))
            expiry = str(int(time.time()) + _SESSION_S)
            response.set_cookie(
                _cookie_name(request),
                f"{expiry}.{self._sign(expiry)}",
                max_age=_SESSION_S,
                httponly=True,
                samesite="strict",
                secure=request.headers.get("origin", request.url.scheme).startswith("https"),
            )

        @router.delete(SESSION_PATH, status_code=204)
        async def sign_out(request: Request, response: Response) -> None:
            response.delete_cookie(_cookie_name(request))

        return router

    def _follow_settings(self) -> None:
        """A new password ends every session. A removed one stays, as the open port does."""
        stated = self._stated_password()
        if stated and (password := stated.get_secret_value().encode()) != self._password:
            self._password = password
            # Derived, not random, so that a wall screen stays signed in across a restart.
            self._key = hashlib.scrypt(password, salt=b"smoke-monitor session", n=2**14, r=8, p=1)

    def _try(self, connection: HTTPConnection, guess: bytes) -> None:
        now, client = time.monotonic(), connection.client.host if connection.client else ""
        while self._wrong and self._wrong[0][0] < now - _GUESS_WINDOW_S:
            self._wrong.popleft()
        own = sum(guesser == client for _, guesser in self._wrong)
        # Past the limit the right password is refused too, or guessing could simply go on.
        if own >= _GUESSES_PER_CLIENT or len(self._wrong) >= _GUESSES_IN_ALL:
            raise HTTPException(
                429,
                "too many wrong passwords; try again in a minute",
                {"Retry-After": str(_GUESS_WINDOW_S)},
            )
        if not hmac.compare_digest(guess, self._password):
            self._wrong.append((now, client))
            log.warning("Wrong password for the page from %s", client)
            raise _unauthorized("wrong password")

    def _sign(self, expiry: str) -> str:
        return hmac.new(self._key, expiry.encode(), "sha256").hexdigest()


def _cookie_name(connection: HTTPConnection) -> str:
    # Browsers share cookies between ports, and one computer may run two monitors.
    return f"smoke-monitor-{connection.scope['server'][1]}"


def _password_in(authorization: str) -> bytes | None:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return value.encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return None


def _unauthorized(why: str) -> HTTPException:
    # Not "Basic": browsers would put their own dialog over the page's.
    return HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
