from pathlib import Path

import pytest

from monitor.errors import SettingsError
from monitor.settings.loading import parse_settings


def destination(keys):
    return f"notify: {{destinations: {{a: {{{keys}}}}}}}"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (destination("events: [alarm]"), "exactly one of"),
        (destination("webhook: 'http://a/hush', command: [a]"), "exactly one of"),
        (destination("webhook: example.com/hush"), "https://example.com/path"),
        (destination("webhook: 'http://example.com:hush/'"), "https://example.com/path"),
        (destination('webhook: "http://a/hush\\tb"'), "one line"),
        (destination("apprise: 'nothing://hush'"), "Apprise does not accept"),
        (destination("command: relay on"), r"\[program, first argument"),
        (destination("command: [relay], headers: {A: hush}"), "only a webhook"),
        (destination('webhook: "http://a", headers: {A: "hush\\nB: c"}'), "one line of ASCII"),
        ("mqtt: {host: 'mqtt://broker'}", "bare name"),
        ("mqtt: {host: 'broker:1883'}", "bare name"),
        ("mqtt: {host: broker, password: hush}", "needs a username"),
        ("mqtt: {host: broker, topic_prefix: 'a/#'}", "give a topic"),
        ("mqtt: {host: broker, tls: true, ca_file: missing.pem}", "not a PEM"),
        ("storage: {keep_days: 0}", "keep_days"),
    ],
)
def test_a_mistake_gets_advice_that_quotes_no_secret(text, advice):
    with pytest.raises(SettingsError, match=advice) as refusal:
        parse_settings(text, Path("site.yaml"))
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize("host", ["192.0.2.1", "fd00::1", "broker.example.", "mqtt_1"])
def test_usual_broker_addresses_are_accepted(host):
    assert parse_settings(f"mqtt: {{host: '{host}'}}", Path("site.yaml")).mqtt.port_number == 1883


def test_a_line_break_after_an_address_in_a_variable_is_dropped(monkeypatch):
    monkeypatch.setenv("HOOK", "http://a/b\r\n")
    settings = parse_settings(destination("webhook: '${HOOK}'"), Path("site.yaml"))
    assert settings.notify.destinations["a"].webhook.get_secret_value() == "http://a/b"


def test_the_default_name_does_not_depend_on_the_way_to_the_settings_file(tmp_path):
    ways = tmp_path / "site.yaml", tmp_path / "other" / ".." / "site.yaml"
    assert len({parse_settings("", way).monitor_name for way in ways}) == 1


def test_a_program_is_found_from_the_settings_file_or_on_the_path(tmp_path):
    def command(text):
        settings = parse_settings(destination(f"command: {text}"), tmp_path / "site.yaml")
        return settings.notify.destinations["a"].command

    assert command("[./siren.sh, ./on]") == [str(tmp_path / "siren.sh"), "./on"]
    assert command("[gpioset, 17=1]") == ["gpioset", "17=1"]
