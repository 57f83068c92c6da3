"""The web server, on a thread of its own beside the monitor."""

import logging
import os
import socket
import threading
from ipaddress import ip_address

import uvicorn

from monitor.errors import SettingsError
from monitor.live.monitor import Monitor
from monitor.web.app import create_app

_SERVER_LOG = logging.getLogger("uvicorn.error")
_STOP_S = 0.5
_MOST_CONNECTIONS = 256
_LARGEST_SOCKET_MESSAGE = 1024


class WebServer:
    def __init__(self, monitor: Monitor) -> None:
        self.url = ""
        self._settings = monitor.settings.web
        self._thread: threading.Thread | None = None
        tls = self._settings.tls
        config = uvicorn.Config(
            create_app(monitor),
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            proxy_headers=False,  # or a client could choose the address that its guesses count for
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=0,
            ws_max_size=_LARGEST_SOCKET_MESSAGE,
            ssl_certfile=tls.certificate if tls else None,
            ssl_keyfile=tls.key if tls else None,
            ssl_keyfile_password="-",  # with none, OpenSSL would wait for one at the terminal
        )
        self._server = uvicorn.Server(config)

    def start(self) -> None:
        """Requests are accepted once this returns."""
        try:
            self._server.config.load()
        except OSError as error:
            raise SettingsError(
                f"web.tls: cannot use the certificate and key ({error.strerror}); "
                "give a matching pair of PEM files, the key without a passphrase"
            ) from None
        _SERVER_LOG.disabled = False
        listener = self._listen()
        address = ip_address(self._settings.host)
        host = f"[{address}]" if address.version == 6 else str(address)
        if address.is_unspecified:
            host = socket.gethostname()
        scheme = "https" if self._settings.tls else "http"
        self.url = f"{scheme}://{host}:{listener.getsockname()[1]}/"
        self._thread = threading.Thread(
            target=self._server.run, args=([listener],), name="web", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        _SERVER_LOG.disabled = True  # it would print a traceback for every open page
        self._server.should_exit = self._server.force_exit = True
        if self._thread:
            self._thread.join(_STOP_S)

    def _listen(self) -> socket.socket:
        host, port = self._settings.host, self._settings.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise SettingsError(
                f"cannot serve the page on {host}, port {port} ({os.strerror(error.errno or 0)}); "
                "stop the other monitor, or change web.port or web.host"
            ) from None
        # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
