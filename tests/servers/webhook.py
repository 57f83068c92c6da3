"""A webhook receiver on loopback, which can be switched off and on."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.servers.waiting import free_port


class Webhook:
    """`received` holds each accepted body. `answer(body)` gives the status; None never answers."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/hook"
        self.received = []
        self.requests = []  # (method, path, headers), accepted or not
        self.answer = lambda body: 200
        self.stopping = threading.Event()
        self._server = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.stopping.clear()
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.webhook = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self._server:
            self.stopping.set()
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    @property
    def types(self):
        return [body["type"] for body in self.received]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(None)

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        content = self.rfile.read(length)
        if len(content) == length:  # or else the sender was killed
            self._reply(json.loads(content))

    def log_message(self, *_):
        pass

    def _reply(self, body):
        webhook = self.server.webhook
        webhook.requests.append((self.command, self.path, self.headers))
        status = webhook.answer(body)
        if status is None:
            webhook.stopping.wait()
            return
        if status == 200 and body:
            webhook.received.append(body)
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
