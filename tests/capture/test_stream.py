import itertools
import logging
import socket
import threading
import time
import traceback
from contextlib import closing
from dataclasses import replace

import av
import pytest

from monitor.capture import stream
from monitor.capture.cameras import grab_frame, open_camera
from monitor.errors import SourceError
from monitor.settings.source import SourceSettings
from tests.servers.footage import clear_yard, number_in, numbered, numbered_picture
from tests.servers.http_camera import HttpCamera
from tests.servers.rtsp import MISSING, PASSWORD, RtspServer
from tests.servers.waiting import free_port

PICTURES = [numbered_picture(index) for index in range(100)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if MISSING:
        pytest.skip(MISSING)
    with RtspServer(tmp_path_factory.mktemp("rtsp"), udp=True) as server:
        yield server


@pytest.fixture(scope="module")
def camera(server):
    return server.camera("numbers", numbered())


def frames_of(settings, fps=5):
    return closing(open_camera(SourceSettings(**settings), fps).frames())


def refusal(settings):
    with pytest.raises(SourceError) as error:
        grab_frame(SourceSettings(**settings))
    assert "word" not in "".join(traceback.format_exception(error.value, limit=0)).replace(
        "username and password", ""
    )
    return str(error.value)


def test_udp_on_request(camera):
    assert grab_frame(SourceSettings(**camera.settings, transport="udp")).size == (128, 96)


def test_ffmpeg_logs_nothing_through_python(camera):
    """That logging can deadlock, and its messages quote passwords."""
    with av.logging.Capture(local=False) as messages:
        refusal(camera.settings | {"password": "other word"})
    assert (av.logging.get_level(), messages) == (None, [])


def test_a_slow_consumer_gets_the_present_picture(camera):
    source, stop, latest = open_camera(SourceSettings(**camera.settings), 5), threading.Event(), []
    reader = threading.Thread(target=lambda: latest.extend(source.arrivals(stop)))
    reader.start()
    time.sleep(3)
    stop.set()
    reader.join()
    frame = latest[-1].newest_frame()
    assert time.monotonic() - camera.sent_s[number_in(frame)] < 1


def test_the_size_follows_a_change_of_resolution_and_time_ignores_the_cameras_clock(server):
    camera = server.camera("changing", numbered())
    with frames_of(camera.settings) as frames:
        first = next(frames)
        camera.footage, camera.clock_offset_s = clear_yard(), 3 * 3600
        changed = next(frame for frame in itertools.islice(frames, 300) if frame.size != first.size)
    assert changed.size == clear_yard().size
    assert changed.rgb((64, 36)).std() > 10
    assert first.time_s < changed.time_s <= time.monotonic()


def test_a_stalled_stream_ends_the_read_with_no_stale_frame(server, monkeypatch):
    monkeypatch.setattr(stream, "READ_TIMEOUT_S", 1)
    camera = server.camera("stalling", numbered())
    with frames_of(camera.settings) as frames, pytest.raises(SourceError, match="stalled"):
        for frame in frames:
            assert frame.time_s - camera.sent_s[number_in(frame)] < 1
            camera.stalled = True


@pytest.mark.parametrize(("codec", "header"), [("h264", b"\x06"), ("hevc", b"\x4e\x01")])
def test_malformed_side_data_costs_no_picture(server, codec, header):
    cut_short = b"\0\0\0\1" + header + b"\x05\x40 8 bytes\x80"  # an SEI message of "64 bytes"
    chunks = [replace(chunk, data=cut_short + chunk.data) for chunk in numbered(codec).chunks]
    camera = server.camera(f"side-data-{codec}", replace(numbered(codec), chunks=chunks))
    with frames_of(camera.settings) as frames:
        first, *rest = map(number_in, itertools.islice(frames, 4))
    assert rest == [first + 1, first + 2, first + 3]


def test_a_connection_that_cannot_be_decoded_is_given_up(server, monkeypatch):
    monkeypatch.setattr(stream, "_UNDECODABLE_S", 0.3)
    camera = server.camera("garbled", clear_yard())
    with frames_of(camera.settings) as frames, pytest.raises(SourceError, match="damaged"):
        for _ in frames:
            camera.damaged_share = 1


def test_a_wrong_rtsp_password_and_path_each_say_so(server, camera):
    assert "refused the login" in refusal(camera.settings | {"password": f"{PASSWORD}x"})
    assert "no stream at that path" in refusal(camera.settings | {"source": server.url("wrong")})


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_closed_and_a_silent_port_are_unreachable(scheme, monkeypatch):
    monkeypatch.setattr(stream, "OPEN_TIMEOUT_S", 0.3)
    login = {"username": "me", "password": PASSWORD}
    assert "cannot reach" in refusal({"source": f"{scheme}://127.0.0.1:{free_port()}/a", **login})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        source = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/a"
        assert "no answer" in refusal({"source": source, **login})


@pytest.mark.parametrize("login", ["basic", "digest"])
@pytest.mark.parametrize("path", ["video", "snapshot.jpg"])
def test_http_logins_take_any_password(login, path):
    with HttpCamera(PICTURES, login=login, password="p@ss#wo/rd%2F 1+:?&ü") as camera:
        assert grab_frame(SourceSettings(**camera.settings(path))).size == (128, 96)


def test_http_mistakes_each_say_so():
    with HttpCamera(PICTURES) as camera:
        assert "refused the login" in refusal(camera.settings("video") | {"password": "other word"})
        assert "no stream at that path" in refusal(camera.settings("wrong"))
        assert "not with video" in refusal(camera.settings(""))


def test_a_snapshot_address_is_asked_at_the_analysis_rate():
    with HttpCamera(PICTURES) as camera, frames_of(camera.settings("snapshot.jpg"), 10) as frames:
        started_s = time.monotonic()
        numbers = [number_in(frame) for frame in itertools.islice(frames, 6)]
        assert time.monotonic() - started_s >= 0.5
        assert camera.requests == 6
    assert len(set(numbers)) > 3


def test_hardware_decoding_that_is_not_there_falls_back_and_says_so(monkeypatch, caplog):
    monkeypatch.setattr("monitor.capture.decoding.hwdevices_available", list)
    with HttpCamera(PICTURES) as camera, caplog.at_level(logging.WARNING):
        settings = SourceSettings(**camera.settings("video"), hardware_decoding="cuda")
        assert grab_frame(settings).size == (128, 96)
    assert "cuda decoding does not work" in caplog.text
