import json
import shutil
import signal
import socket
import subprocess

import pytest

from monitor.demo import SAMPLE
from monitor.notify.notifier import MQTT
from monitor.slugs import slug
from tests.outputs.rig import Rig, settings_for
from tests.servers.broker import MISSING, PASSWORD, Broker
from tests.servers.program import Program
from tests.servers.waiting import wait_until

pytestmark = pytest.mark.skipif(bool(MISSING), reason=str(MISSING))

ROOT = "smoke-monitor/mill"


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


def shows(listener, **leaves):
    wanted = {f"{ROOT}/camera/yard/{leaf}": value.encode() for leaf, value in leaves.items()}
    wait_until(lambda: listener.latest.items() >= wanted.items(), leaves)


def configs(listener):
    latest = listener.latest
    return {topic: json.loads(latest[topic]) for topic in latest if topic.endswith("/config")}


def online(listener):
    latest = listener.latest
    return [topic for topic in latest if topic.endswith("/status") and latest[topic] == b"online"]


def test_a_blind_camera_never_reads_as_clear_and_keeps_its_alarm(tmp_path, broker):
    listener = broker.listen()
    with Rig(tmp_path, name="mill", mqtt=broker.settings) as rig:
        shows(listener, state="connecting", availability="offline")
        rig.see()
        shows(listener, state="clear", smoke="OFF", problem="OFF", availability="online")
        rig.raise_("fault")
        shows(listener, state="fault", problem="ON", availability="offline")
        rig.raise_("restored")
        rig.raise_("alarm")
        shows(listener, smoke="ON", area="10.00")
        rig.raise_("fault")
        shows(listener, smoke="ON", problem="ON", availability="online")
        rig.settle()
    wait_until(lambda: listener.latest[f"{ROOT}/status"] == b"offline")
    assert sorted(e["type"] for e in listener.events) == ["alarm", "fault", "fault", "restored"]
    assert not [each for each in listener.messages if PASSWORD in repr(each)]


def test_discovery_describes_retained_topics(tmp_path, broker):
    with Rig(tmp_path, name="mill", mqtt=broker.settings) as rig:
        rig.raise_("alarm")
        shows(broker.listen(), smoke="ON")
        late = broker.listen()
        wait_until(lambda: len(configs(late)) == 5 and len(late.latest) >= 14)
        found = configs(late)
        smoke = found["homeassistant/binary_sensor/smoke_monitor_mill/yard_smoke/config"]
        assert (smoke["device_class"], smoke["availability_mode"]) == ("smoke", "all")
        assert smoke["default_entity_id"] == "binary_sensor.mill_yard_smoke"
        assert [late.latest[each["topic"]] for each in smoke["availability"]] == [b"online"] * 2
        assert late.latest[smoke["state_topic"]] == b"ON"
        image = found["homeassistant/image/smoke_monitor_mill/yard_snapshot/config"]
        assert late.latest[image["image_topic"]].startswith(b"\xff\xd8")
        assert all(
            c.get("state_topic", c.get("image_topic")) in late.latest for c in found.values()
        )

        late.messages.clear()
        late.client.publish("homeassistant/status", "online")
        wait_until(lambda: configs(late) == found)


def test_the_last_will_tells_of_a_monitor_that_vanished(tmp_path, broker):
    listener = broker.listen()
    with Rig(tmp_path, name="mill", mqtt=broker.settings) as rig:
        wait_until(lambda: online(listener))
        rig._mqtt._client.socket().shutdown(socket.SHUT_RDWR)
        wait_until(lambda: (f"{ROOT}/status", b"offline") in listener.messages)


def test_an_alarm_while_the_broker_is_down_arrives_after_a_restart_of_both(tmp_path, broker):
    broker.kill()
    with Rig(tmp_path, name="mill", mqtt=broker.settings) as rig:
        alarm_id = rig.raise_("alarm")
    broker.start()
    listener = broker.listen()
    with Rig(tmp_path, name="mill", mqtt=broker.settings):
        wait_until(lambda: [event["id"] for event in listener.events] == [alarm_id])
        shows(listener, smoke="ON")
        broker.kill()
        broker.start()
        shows(broker.listen(), smoke="ON")


def test_two_monitors_with_default_names_and_the_same_cameras_share_a_broker(tmp_path, broker):
    listener = broker.listen()
    with (
        Rig(tmp_path / "a", mqtt=broker.settings) as first,
        Rig(tmp_path / "b", mqtt=broker.settings) as second,
    ):
        second.see()
        first.raise_("alarm")
        wait_until(lambda: len(online(listener)) == 2 and listener.events)
        found = configs(listener).values()
        for key in ("unique_id", "default_entity_id"):
            assert len({config[key] for config in found}) == 10
        smoke = [c["state_topic"] for c in found if c.get("device_class") == "smoke"]
        wait_until(lambda: sorted(listener.latest[topic] for topic in smoke) == [b"OFF", b"ON"])
        assert not [
            t for t, payload in listener.messages if payload == b"offline" and "status" in t
        ]
    assert listener.events[0]["monitor"] == first.settings.monitor_name


def test_two_programs_keep_their_topics_and_metrics_apart(tmp_path, broker):
    listener, programs = broker.listen(), []
    for site in ("north", "south"):
        (tmp_path / site).mkdir()
        settings = {"cameras": {"yard": {"source": str(SAMPLE)}}, "mqtt": broker.settings}
        programs.append(Program(tmp_path / site, settings))
    with programs[0] as north, programs[1] as south:
        names = [name for each in (north, south) for name in each.metrics()["info"]]
        north_status, south_status = (f"smoke-monitor/{slug(name)}/status" for name in names)
        wait_until(lambda: sorted(online(listener)) == sorted([north_status, south_status]))
        assert north.stop(signal.SIGTERM)[0] == 0
        wait_until(lambda: online(listener) == [south_status])
        wait_until(lambda: south.frames_analysed()["yard"])
        assert south.metrics()["mqtt_connected"] == {"": 1}
        assert len(configs(listener)) == 10
        assert "MQTT" not in north.log + south.log


def test_two_monitors_of_one_name_are_told_so(tmp_path, broker):
    listener = broker.listen()
    with Rig(tmp_path / "a", name="mill", mqtt=broker.settings) as first:
        wait_until(lambda: online(listener))
        with Rig(tmp_path / "b", name="mill", mqtt=broker.settings):
            wait_until(lambda: "the same name" in str(first.delivery_status()[MQTT].problem))


def test_awkward_names_get_topics_of_their_own(tmp_path, broker):
    names, listener = ["a/b", "a+b", "A#B", "a_b", "a-b", "склад", "二号"], broker.listen()
    with Rig(tmp_path, cameras=names, name="mill #2", mqtt=broker.settings):
        wait_until(lambda: online(listener))
    states = [topic for topic in listener.latest if topic.endswith("/state")]
    assert len(states) == len(names)
    assert all(topic.count("/") == 4 and topic.isascii() for topic in states)


def test_removed_cameras_leave_nothing_behind(tmp_path, broker):
    listener = broker.listen()
    with Rig(tmp_path, cameras=["yard", "hall", "shed"], name="mill", mqtt=broker.settings) as rig:
        rig.raise_("alarm")
        wait_until(lambda: online(listener) and f"{ROOT}/camera/yard/snapshot" in listener.latest)
        rig.apply(settings_for(tmp_path, ["yard", "hall"], name="mill", mqtt=broker.settings))
        wait_until(lambda: "shed" not in str(list(listener.latest)))
    with Rig(tmp_path, name="mill", mqtt=broker.settings) as rig:
        wait_until(lambda: "hall" not in str(list(listener.latest)))
        assert rig.delivery_status()[MQTT].problem is None  # its last run is no namesake
    assert len(configs(listener)) == 5
    assert f"{ROOT}/camera/yard/snapshot" in listener.latest


def test_a_wrong_password_is_named(tmp_path, broker, caplog):
    with Rig(tmp_path, mqtt=broker.settings | {"password": "wr0ng-one"}):
        wait_until(lambda: "refused the connection (Not authorized)" in caplog.text)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_tls_needs_a_trusted_certificate(tmp_path, caplog):
    certificate, key = tmp_path / "broker.pem", tmp_path / "broker.key"
    request = (
        "req -x509 -nodes -newkey rsa:2048 -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    )
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    with Broker(tmp_path, (certificate, key)) as broker:
        listener, mqtt = broker.listen(), broker.settings | {"port": broker.tls_port, "tls": True}
        with Rig(tmp_path, mqtt=mqtt) as rig:
            wait_until(lambda: "MQTT" in caplog.text)
            assert not listener.messages
            rig.apply(settings_for(tmp_path, mqtt=mqtt | {"ca_file": str(certificate)}))
            wait_until(lambda: online(listener))
