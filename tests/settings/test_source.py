from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from monitor.settings.source import SourceSettings

TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=30)


@settings(derandomize=True, deadline=None)
@given(TEXT, TEXT)
def test_any_login_survives_the_url_and_leaves_the_host_alone(username, password):
    camera = SourceSettings(source="rtsp://cam:554/a?b=c", username=username, password=password)
    url = urlsplit(camera.url)
    assert (unquote(url.username), unquote(url.password)) == (username, password)
    assert (url.hostname, url.port, url.path, url.query) == ("cam", 554, "/a", "b=c")


@pytest.mark.parametrize(
    ("source", "kind", "address"),
    [
        (0, "device", "0"),
        ("/dev/v4l/by-id/usb-cam", "device", "/dev/v4l/by-id/usb-cam"),
        ("RTSP://me:p@ss@cam:554/token", "stream", "cam:554"),
        ("http://[::1]:81/video?pwd=x", "stream", "[::1]:81"),
        ("C:\\clips\\me@yard.mp4", "recording", "C:\\clips\\me@yard.mp4"),
        ("http-test 12:30.mp4", "recording", "http-test 12:30.mp4"),
        ("clips/yard.mp4", "recording", "clips/yard.mp4"),
    ],
)
def test_kinds_and_their_harmless_addresses(source, kind, address):
    camera = SourceSettings(source=source)
    assert (camera.kind, camera.address) == (kind, address)


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"source": "me:hunter@192.0.2.1/a"}, "starts with one of"),
        ({"source": "rtsp:/me:hunter@cam/a"}, "starts with one of"),
        ({"source": "rtsp:\\\\cam\\a?pwd=hunter"}, "starts with one of"),
        ({"source": "192.0.2.1/a?pwd=hunter"}, "starts with one of"),
        ({"source": "cam:554/hunter"}, "starts with one of"),
        ({"source": "rtps://cam/a"}, "starts with one of"),
        ({"source": "rtsp://me:hunter/2@cam/a"}, "under username and password"),
        ({"source": "rtsp://me:12#hunter@cam/a"}, "under username and password"),
        ({"source": "rtsp://me:12?hunter@cam/a"}, "under username and password"),
        ({"source": "rtsp://cam/a", "password": "hunter"}, "needs a username"),
        ({"source": "rtsp://me:hunter@cam/a", "username": "me"}, "keep one"),
    ],
)
def test_mistakes_are_explained_without_the_password(values, advice):
    with pytest.raises(ValidationError, match=advice) as error:
        SourceSettings(**values)
    assert "hunter" not in str(error.value)
