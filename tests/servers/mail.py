"""A mail server on loopback, with a password."""

import email
import email.policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.servers.waiting import free_port

PASSWORD = "ma1l-s3cret"


class MailServer:
    def __init__(self):
        port = free_port()
        self.url = (
            f"mailto://monitor:{PASSWORD}@127.0.0.1:{port}"
            "?from=monitor@example.org&to=guard@example.org"
        )
        self.received = []
        self._server = Controller(
            self, "127.0.0.1", port, authenticator=_authenticate, auth_require_tls=False
        )

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    async def handle_DATA(self, _server, session, envelope):
        if not session.authenticated:
            return "530 Authentication required"
        content = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append(content)
        return "250 OK"


def _authenticate(_server, _session, _envelope, _mechanism, login):
    return AuthResult(success=login.password == PASSWORD.encode(), handled=False)
