"""An HTTP camera on loopback, with an MJPEG stream and a JPEG snapshot address."""

import base64
import hashlib
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import parse_http_list, parse_keqv_list

import cv2

from tests.servers.rtsp import PASSWORD, USERNAME


class HttpCamera(ThreadingHTTPServer):
    """Serves /video, /snapshot.jpg, and a web page at /."""

    def __init__(self, pictures, fps=15, login="basic", password=PASSWORD):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fps, self.login, self.password = fps, login, password
        self.down = False
        self.requests = 0
        self.stopping = threading.Event()
        self.show(pictures)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def show(self, pictures):
        self._jpegs = [cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes() for rgb in pictures]

    def jpeg(self):
        jpegs = self._jpegs
        return jpegs[int(time.monotonic() * self.fps) % len(jpegs)]

    def settings(self, path):
        source = f"http://127.0.0.1:{self.server_port}/{path}"
        return {"source": source, "username": USERNAME, "password": self.password}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):
            if not self._logged_in():
                digest = 'Digest realm="camera", nonce="n0nce", qop="auth"'
                challenge = digest if self.server.login == "digest" else 'Basic realm="camera"'
                self._reply(401, b"", {"WWW-Authenticate": challenge})
                return
            self.server.requests += 1
            if self.server.down:
                self._reply(503, b"", {})
            elif self.path == "/video":
                self._stream()
            elif self.path == "/snapshot.jpg":
                self._reply(200, self.server.jpeg(), {"Content-Type": "image/jpeg"})
            elif self.path == "/":
                self._reply(200, b"<html>Log in</html>", {"Content-Type": "text/html"})
            else:
                self._reply(404, b"", {})

    def log_message(self, *_):
        pass

    def _logged_in(self):
        scheme, _, given = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != self.server.login:
            return False
        if scheme == "Basic":
            return base64.b64decode(given).decode() == f"{USERNAME}:{self.server.password}"
        fields = parse_keqv_list(parse_http_list(given))
        who, what = _md5(USERNAME, "camera", self.server.password), _md5("GET", self.path)
        return fields["response"] == _md5(
            who, "n0nce", fields["nc"], fields["cnonce"], "auth", what
        )

    def _reply(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        while not (self.server.stopping.wait(1 / self.server.fps) or self.server.down):
            jpeg = self.server.jpeg()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(head.encode() + jpeg + b"\r\n")


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()
