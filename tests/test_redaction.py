from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor import redaction
from monitor.redaction import keep_secret, redact
from monitor.settings.loading import settings_from


@pytest.fixture(autouse=True)
def _forget_secrets(monkeypatch):
    monkeypatch.setattr(redaction, "_secrets", [])


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text(st.characters(codec="utf-8", exclude_characters="*"), max_size=20))
def test_a_camera_password_is_hidden_plain_and_escaped(ending):
    password = f"pw@/{ending}!"
    camera = {"source": "rtsp://192.0.2.1/a", "username": "me", "password": password}
    loaded = settings_from({"cameras": {"yard": camera}})
    keep_secret(loaded)
    assert redact(f"<{password}> <{quote(password, safe='')}>") == "<***> <***>"
    assert redact(loaded.cameras["yard"].url) == "rtsp://***@192.0.2.1/a"


def test_secrets_are_found_in_every_section():
    hook = {"webhook": "https://example.com/T0KEN", "headers": {"X-Key": "header-secret"}}
    values = {
        "cameras": {"a": {"source": "rtsp://me:in%40url@192.0.2.1/PATH-T0KEN"}},
        "notify": {"destinations": {"hook": hook}},
        "mqtt": {"host": "broker", "username": "me", "password": "broker-secret"},
        "web": {"password": "the-page-secret"},
    }
    keep_secret(settings_from(values))
    secrets = [
        *[values["cameras"]["a"]["source"], "in@url", "in%40url", hook["webhook"]],
        *["header-secret", "broker-secret", "the-page-secret"],
    ]
    assert {redact(secret) for secret in secrets} == {"***"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Error: 'rtsp://a:b@c@host/x'", "Error: 'rtsp://***@host/x'"),
        ("http://host/snap?user=a&password=bcd&n=1", "http://host/snap?user=a&password=***&n=1"),
        ("see http://127.0.0.1:8750/ or me@example.com", None),
    ],
)
def test_logins_in_unknown_urls_are_hidden_and_other_text_is_kept(text, shown):
    assert redact(text) == (shown or text)
