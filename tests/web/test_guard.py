import asyncio
import re
import shutil
import ssl
import subprocess
import time
from types import SimpleNamespace

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from monitor.errors import SettingsError
from monitor.settings.loading import settings_from
from monitor.web import access
from monitor.web.app import create_app
from monitor.web.server import WebServer

SECRET = "correct hörse"
LOCKED = {"password": SECRET}


def idle_monitor(**web):
    return SimpleNamespace(settings=settings_from({"web": web}))


def live_socket(site, **options):
    return connect(f"ws{site.url.removeprefix('http')}api/live", proxy=None, **options)


def sign_in(client, password=SECRET):
    return client.post("api/session", json={"password": password})


@pytest.fixture
def locked(site):
    site.write(web=LOCKED)
    site.start()
    return site


@pytest.mark.parametrize(
    ("web", "reason"),
    [
        ({"host": "0.0.0.0"}, "opens the page to other computers"),
        ({"host": "192.0.2.5"}, "opens the page to other computers"),
        ({"allowed_hosts": ["smoke.example.org"]}, "opens the page to other computers"),
        ({"host": "::", "password": "short"}, "at least 8 characters"),
    ],
)
def test_other_computers_are_let_in_only_with_a_password(web, reason):
    with pytest.raises(SettingsError, match=reason):
        idle_monitor(**web)


@pytest.mark.parametrize(
    ("web", "ours", "foreign"),
    [
        ({}, ["localhost:1", "127.0.0.1", "[::1]:1"], ["192.0.2.5", "localhost.example", "", "["]),
        (
            LOCKED | {"host": "0.0.0.0", "allowed_hosts": ["Smoke.example.org"]},
            ["192.0.2.5:8750", "smoke.EXAMPLE.org", "localhost"],
            ["other.example.org", "192.0.2.5.example"],
        ),
    ],
)
def test_only_known_host_names_are_answered(web, ours, foreign):
    transport = httpx.ASGITransport(create_app(idle_monitor(**web)))  # opens no socket

    def answer(host):
        request = httpx.Request("GET", "http://localhost/", headers={"Host": host})
        return asyncio.run(transport.handle_async_request(request)).status_code

    answers = {host: answer(host) for host in ours + foreign}
    assert answers == dict.fromkeys(ours, 200) | dict.fromkeys(foreign, 403)


def test_other_sites_and_large_bodies_are_refused(site):
    site.write()
    site.start()
    assert site.url.startswith("http://127.0.0.1:")
    assert site.client.get("api/status", headers={"Origin": site.url.rstrip("/")}).is_success
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        response = site.client.post("api/events/1/acknowledge", headers={"Origin": origin})
        assert response.status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            live_socket(site, origin=origin)
    assert "frame-ancestors 'none'" in site.client.get("").headers["content-security-policy"]
    for body in (b" " * 1_000_001, iter([b" " * 1_000_001])):
        assert site.new_client().post("api/pictures", content=body).status_code == 413


def test_stopping_under_an_open_page_logs_nothing(site, caplog):
    site.write()
    site.start()
    with live_socket(site) as socket:
        socket.recv()
        socket.send("next")
        site.close()
    assert not caplog.text


def test_the_password_guards_every_route_but_the_page_and_the_health_check(locked):
    paths = locked.client.get("api/openapi.json", auth=("any", SECRET)).json()["paths"]
    unguarded = {
        path
        for path, methods in paths.items()
        for method in methods
        if locked.client.request(method, re.sub(r"{\w+}", "1", path)).status_code != 401
    }
    assert {"/metrics", "/api/picture", "/api/events/{event_id}/{kind}"} < set(paths)
    assert unguarded == {"/healthz", "/api/session"}
    assert locked.client.get("").is_success
    with pytest.raises(InvalidStatus, match="403"):
        live_socket(locked)
    bearer = {b"Authorization": f"Bearer {SECRET}".encode()}
    assert locked.client.get("metrics", headers=bearer).is_success


def test_a_session_cannot_be_stretched_and_ends_at_signing_out(locked, monkeypatch):
    client = locked.client
    assert re.search("HttpOnly.*SameSite=strict", sign_in(client).headers["set-cookie"])
    assert client.get("api/status").is_success
    ((name, value),) = client.cookies.items()
    assert locked.new_client(cookies={name: f"9{value}"}).get("api/status").status_code == 401
    client.delete("api/session")
    assert client.get("api/status").status_code == 401
    monkeypatch.setattr(access, "time", SimpleNamespace(time=lambda: time.time() + 91 * 86400))
    assert locked.new_client(cookies={name: value}).get("api/status").status_code == 401


def test_guesses_are_limited_and_those_signed_in_stay_in(locked, monkeypatch, caplog):
    sign_in(locked.client)
    other = locked.new_client()
    assert [sign_in(other, "mistyped").status_code for _ in range(3)] == [401] * 3
    assert [other.get("metrics", auth=("", "x")).status_code for _ in range(3)] == [401, 401, 429]
    assert sign_in(other).status_code == 429
    assert locked.client.get("api/status").is_success
    assert "Wrong password" in caplog.text and "mistyped" not in caplog.text
    monkeypatch.setattr(access, "_GUESS_WINDOW_S", 0)
    assert sign_in(other).is_success


def test_a_new_password_ends_every_session_and_removing_it_opens_nothing(locked):
    cookie = sign_in(locked.client).headers["set-cookie"].partition(";")[0]
    with live_socket(locked, additional_headers={"Cookie": cookie}) as socket:
        socket.recv()
        locked.write("yard", web={"password": "another one"})
        locked.monitor.reload()
        socket.send("next")
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=30)
    locked.write("yard")
    locked.monitor.reload()
    assert locked.client.get("api/status").status_code == 401
    assert sign_in(locked.client, "another one").is_success


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_tls(site, tmp_path):
    request = (
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=monitor "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    site.write(web=LOCKED | {"tls": {"certificate": "certificate.pem", "key": "key.pem"}})
    site.start()
    client = site.new_client(verify=ssl.create_default_context(cafile=tmp_path / "certificate.pem"))
    assert site.url.startswith("https://")
    assert "Secure" in sign_in(client).headers["set-cookie"]


def test_a_missing_certificate_and_a_taken_port_are_explained(locked):
    with pytest.raises(SettingsError, match=r"web\.tls: cannot use the certificate"):
        WebServer(idle_monitor(tls={"certificate": "absent.pem", "key": "absent.pem"})).start()
    with pytest.raises(SettingsError, match=r"change web\.port"):
        WebServer(idle_monitor(port=locked.client.base_url.port)).start()
