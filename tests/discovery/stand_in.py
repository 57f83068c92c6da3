"""An ONVIF device on loopback: it answers probes, and checks WS-Security password digests."""

import base64
import hashlib
import socket
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

ENVELOPE = (
    '<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"'
    ' xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing"'
    ' xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery"'
    ' xmlns:tds="http://www.onvif.org/ver10/device/wsdl"'
    ' xmlns:trt="http://www.onvif.org/ver10/media/wsdl"'
    ' xmlns:ter="http://www.onvif.org/ver10/error"'
    ' xmlns:tt="http://www.onvif.org/ver10/schema">'
    "<s:Header>{}</s:Header><s:Body>{}</s:Body></s:Envelope>"
)
REFUSAL = (
    "<s:Fault><s:Code><s:Value>s:Sender</s:Value><s:Subcode><s:Value>ter:NotAuthorized</s:Value>"
    "</s:Subcode></s:Code><s:Reason><s:Text>Sender not Authorized</s:Text></s:Reason></s:Fault>"
)


def tags(prefix, **children):
    return "".join(f"<{prefix}:{tag}>{text}</{prefix}:{tag}>" for tag, text in children.items())


class StandInCamera:
    def __init__(self):
        self.name = "Loading Dock"
        self.password = "s3cret pass"
        self.clock_error = timedelta(0)
        self.profiles = [("one", 1920, 1080), ("one", 640, 360), ("one", 160, 90)]
        self.uri = "rtsp://127.0.0.1:8554/{token}"
        self.junk = []  # datagrams sent ahead of the real answer
        self._udp = socket.socket(type=socket.SOCK_DGRAM)
        self._udp.bind(("127.0.0.1", 0))
        self.port = self._udp.getsockname()[1]
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = self.rfile.read(int(self.headers["Content-Length"]))
                body = camera._answer(ElementTree.fromstring(request))
                reply = ENVELOPE.format("", body).encode()
                self.send_response(400 if body == REFUSAL else 200)
                self.send_header("Content-Type", "application/soap+xml")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._url = f"http://127.0.0.1:{self._http.server_port}/onvif"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        self._prober = threading.Thread(target=self._answer_probes, daemon=True)
        self._prober.start()

    def stop_service(self):
        self._http.shutdown()
        self._http.server_close()

    def close(self):
        self._udp.sendto(b"", ("127.0.0.1", self.port))
        self._prober.join()
        self._udp.close()
        self.stop_service()

    def _answer_probes(self):
        while (received := self._udp.recvfrom(65535))[0]:
            probe = ElementTree.fromstring(received[0])
            assert probe.findtext(".//{*}Types").endswith(":NetworkVideoTransmitter")
            header = tags(
                "a",
                MessageID="urn:uuid:1",
                RelatesTo=probe.findtext(".//{*}MessageID"),
                Action="http://schemas.xmlsoap.org/ws/2005/04/discovery/ProbeMatches",
            )
            match = tags("a", EndpointReference=tags("a", Address="urn:uuid:2")) + tags(
                "d",
                Scopes=f"onvif://www.onvif.org/name/{quote(self.name)}",
                XAddrs=f"{self._url}/device_service",
                MetadataVersion=1,
            )
            answer = ENVELOPE.format(header, tags("d", ProbeMatches=tags("d", ProbeMatch=match)))
            for datagram in [*self.junk, answer.encode()]:
                self._udp.sendto(datagram, received[1])

    def _signed(self, request, now):
        nonce, created, digest = (
            request.findtext(f".//{{*}}{tag}") or "" for tag in ("Nonce", "Created", "Password")
        )
        expected = hashlib.sha1(base64.b64decode(nonce) + (created + self.password).encode())
        if base64.b64decode(digest) != expected.digest():
            return False
        return abs(datetime.fromisoformat(created) - now) < timedelta(minutes=1)

    def _answer(self, request):
        operation = request.find("{*}Body")[0].tag.rpartition("}")[2]
        now = datetime.now(UTC) + self.clock_error
        if operation == "GetSystemDateAndTime":
            time = tags("tt", Hour=now.hour, Minute=now.minute, Second=now.second)
            date = tags("tt", Year=now.year, Month=now.month, Day=now.day)
            utc = tags("tt", Time=time, Date=date)
            clock = tags("tt", DateTimeType="NTP", DaylightSavings="false", UTCDateTime=utc)
            return tags("tds", GetSystemDateAndTimeResponse=tags("tds", SystemDateAndTime=clock))
        if self.password and not self._signed(request, now):
            return REFUSAL
        if operation == "GetServices":
            media = tags(
                "tds", Namespace="http://www.onvif.org/ver10/media/wsdl", XAddr=f"{self._url}/media"
            )
            return tags("tds", GetServicesResponse=tags("tds", Service=media))
        if operation == "GetProfiles":
            profiles = "".join(self._profile(*profile) for profile in self.profiles)
            return tags("trt", GetProfilesResponse=profiles)
        uri = escape(self.uri.replace("{token}", request.findtext(".//{*}ProfileToken")))
        return tags("trt", GetStreamUriResponse=tags("trt", MediaUri=tags("tt", Uri=uri)))

    @staticmethod
    def _profile(channel, width, height):
        common = tags("tt", Name="name", UseCount=1)
        size = tags("tt", Width=width, Height=height)
        parts = tags(
            "tt",
            Name="profile",
            VideoSourceConfiguration=common + tags("tt", SourceToken=channel),
            VideoEncoderConfiguration=common + tags("tt", Encoding="H264", Resolution=size),
        )
        return f'<trt:Profiles token="{channel}-{width}">{parts}</trt:Profiles>'
