import json
import sys

import pytest

from monitor.demo import SAMPLE
from tests.outputs.rig import Rig
from tests.servers.broker import MISSING, Broker
from tests.servers.waiting import free_port, wait_until
from tests.servers.webhook import Webhook


@pytest.fixture
def check(cli, tmp_path):
    def run(*options, **sections):
        settings = tmp_path / "site.yaml"
        settings.write_text(json.dumps({"cameras": {"yard": {"source": str(SAMPLE)}}} | sections))
        return cli("check", settings, *options)

    return run


def line(result, subject):
    (found,) = [text for text in result.out.splitlines() if f"  {subject}:" in text]
    return found


def test_nothing_is_sent_or_written_unless_asked(check, tmp_path):
    with Webhook() as webhook:
        siren = [sys.executable, "-c", "import sys; open(sys.argv[1], 'w')", str(tmp_path / "rang")]
        destinations = {
            "hook": {"webhook": webhook.url},
            "phone": {"apprise": f"json://127.0.0.1:{webhook.port}/"},
            "siren": {"command": siren},
        }
        notify = {"destinations": destinations, "heartbeat": {"url": webhook.url}}
        result = check(notify=notify)
        assert result.status == 0
        assert "640 x 360" in line(result, "camera yard")
        assert not webhook.requests
        assert [path.name for path in tmp_path.iterdir()] == ["site.yaml"]

        assert check("--send", notify=notify).status == 0
    assert sorted(method for method, *_ in webhook.requests) == ["GET", "POST", "POST"]
    (test,) = [body for body in webhook.received if body["type"] == "test"]
    assert test["text"].startswith("Test message")
    assert test["snapshot_jpeg"]
    assert (tmp_path / "rang").exists()


def test_every_failure_is_named_and_no_secret_is(check, tmp_path):
    nobody = f"127.0.0.1:{free_port()}"
    (tmp_path / "file").touch()
    result = check(
        "--send",
        cameras={"gate": {"source": f"rtsp://viewer:hush1@{nobody}/a"}},
        storage={"path": "file/store"},
        mqtt={"host": "127.0.0.1", "port": free_port()},
        notify={
            "destinations": {
                "hook": {"webhook": f"http://{nobody}/hush2"},
                "phone": {"apprise": f"json://{nobody}/hush3"},
                "siren": {"command": ["no-such-siren"]},
            }
        },
    )
    assert result.status == 1
    for subject, cause in {
        "camera gate": "cannot reach",
        "storage": "cannot write",
        "mqtt": "cannot connect",
        "destination hook": "cannot connect",
        "destination phone": "Connection error",
        "destination siren": "no program no-such-siren",
    }.items():
        assert line(result, subject).startswith("FAILED")
        assert cause in line(result, subject)
    assert "hush" not in result.out + result.err


@pytest.mark.skipif(bool(MISSING), reason=str(MISSING))
def test_checking_leaves_a_running_monitor_alone(check, tmp_path):
    with Broker(tmp_path) as broker:
        listener = broker.listen()
        with Rig(tmp_path / "recordings", name="mill", mqtt=broker.settings):
            wait_until(lambda: "smoke-monitor/mill/status" in listener.latest)
            assert check("--send", name="mill", mqtt=broker.settings).status == 0
            wait_until(lambda: [event["type"] for event in listener.events] == ["test"])
            assert ("smoke-monitor/mill/status", b"offline") not in listener.messages
        refused = check(mqtt=broker.settings | {"password": "wr0ng-one"})
    assert "Not authorized" in line(refused, "mqtt")
