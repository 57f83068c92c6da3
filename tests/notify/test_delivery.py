import base64
import io
import json
import logging
import socket
import sys
import threading

import cv2
import numpy as np
import pytest

from tests.outputs.rig import BOX, Rig, settings_for, to_webhook
from tests.servers.mail import PASSWORD, MailServer
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook

NOTE_ENVIRONMENT = """
import json, os, sys
with open(sys.argv[1], "a") as file:
    ours = {name: value for name, value in os.environ.items() if name.startswith("SMOKE_")}
    print(json.dumps([sys.argv[2:], ours]), file=file)
sys.exit(os.environ["SMOKE_TYPE"] in sys.argv)
"""


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        yield webhook


def decoded(text):
    return cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_COLOR_RGB)


def problem_of(rig, name="hook"):
    return wait_until(lambda: rig.delivery_status()[name].problem)


def lines_in(path, count):
    wait_until(lambda: path.exists() and path.read_text().count("\n") >= count)
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_webhook_gets_the_alarm_with_its_overlay_snapshot(tmp_path, webhook):
    hook = {"webhook": webhook.url, "headers": {"Authorization": "Bearer t0ken"}}
    with Rig(tmp_path, name="mill", notify={"destinations": {"hook": hook}}) as rig:
        alarm_id = rig.raise_("alarm")
        (body,) = wait_until(lambda: webhook.received)
    expected = {"type": "alarm", "camera": "yard", "id": alarm_id, "monitor": "mill", "area": 0.1}
    assert body.items() >= expected.items()
    assert body["box"] == list(BOX)
    assert body["text"].startswith("SMOKE ALARM: yard\nyard: smoke over 10.0% of the view")
    assert webhook.requests[0][2]["Authorization"] == "Bearer t0ken"
    red = decoded(body["snapshot_jpeg"])[..., 0]
    height, width = red.shape
    assert red[int(0.4 * height), int(0.4 * width)] > red[int(0.4 * height), int(0.7 * width)] + 50


def test_faults_are_sent_but_a_passing_warning_is_not(tmp_path, webhook):
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        for kind in ("warning", "clear", "fault", "restored", "warning", "alarm", "clear"):
            rig.raise_(kind)
            rig.settle()
    assert webhook.types == ["fault", "restored", "alarm", "clear"]
    assert "the stream was lost" in webhook.received[0]["text"]


def test_apprise_delivers_with_the_snapshot_attached(tmp_path, webhook):
    phone = {"apprise": f"json://127.0.0.1:{webhook.port}/hook"}
    with Rig(tmp_path, notify={"destinations": {"phone": phone}}) as rig:
        rig.raise_("alarm")
        (body,) = wait_until(lambda: webhook.received)
    assert (body["title"], body["type"]) == ("SMOKE ALARM: yard", "failure")
    assert decoded(body["attachments"][0]["base64"]).shape[1] >= 480


def test_email_arrives_with_the_snapshot_and_a_wrong_password_is_named(tmp_path):
    with MailServer() as mail:
        wrong = mail.url.replace(PASSWORD, "hush-wrong")
        destinations = {"right": {"apprise": mail.url}, "wrong": {"apprise": wrong}}
        with Rig(tmp_path, cameras=["склад"], notify={"destinations": destinations}) as rig:
            rig.raise_("alarm", "склад")
            (letter,) = wait_until(lambda: mail.received)
            problem = problem_of(rig, "wrong")
    assert letter["subject"] == "SMOKE ALARM: склад"
    (snapshot,) = letter.iter_attachments()
    assert snapshot.get_content().startswith(b"\xff\xd8")
    assert "refused the user name or password" in problem
    assert "hush" not in problem


def test_a_silent_mail_server_times_out_and_cannot_hold_up_the_exit(tmp_path):
    before = set(threading.enumerate())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"mailto://127.0.0.1:{silent.getsockname()[1]}?from=a@example.org&to=b@example.org"
        mail = {"apprise": url, "timeout_seconds": 0.2}
        with Rig(tmp_path, notify={"destinations": {"mail": mail}}) as rig:
            rig.raise_("alarm")
            problem = wait_until(lambda: rig.delivery_status()["mail"].problem, timeout_s=12)
            assert "no answer in time" in problem
            assert all(thread.daemon for thread in set(threading.enumerate()) - before)


def test_names_stay_text_for_a_service_that_takes_html(tmp_path, webhook):
    phone = {"apprise": f"json://127.0.0.1:{webhook.port}/hook?format=html"}
    with Rig(tmp_path, cameras=["<b>yard"], notify={"destinations": {"phone": phone}}) as rig:
        rig.raise_("alarm", "<b>yard")
        (body,) = wait_until(lambda: webhook.received)
    assert "&lt;b&gt;yard" in body["message"]


def test_undelivered_messages_outlast_a_restart_in_order_with_their_snapshot(tmp_path, webhook):
    webhook.stop()
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        ids = [rig.raise_(kind) for kind in ("alarm", "clear", "alarm")]
        assert "cannot connect" in problem_of(rig)
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        problem_of(rig)
        webhook.start()
        rig.settle()
        assert rig.delivery_status()["hook"].problem is None
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.settle()
    assert [body["id"] for body in webhook.received] == ids
    assert "snapshot_jpeg" in webhook.received[0]


def test_alarms_held_by_flood_control_outlast_a_restart(tmp_path, webhook):
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        for kind in ["alarm", "clear"] * 12:
            rig.raise_(kind)
        rig.settle()
        assert webhook.types == ["alarm", "clear"] * 4 + ["alarm"]
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.settle()
    assert webhook.types[9:] == ["alarm", "clear"]
    assert webhook.received[9]["merged"] == 6


def test_a_destination_that_hangs_delays_no_other(tmp_path, webhook):
    with Webhook() as hanging:
        hanging.answer = lambda body: None
        destinations = {
            "hangs": {"webhook": hanging.url, "timeout_seconds": 600},
            "works": {"webhook": webhook.url},
        }
        with Rig(tmp_path, notify={"destinations": destinations}) as rig:
            rig.raise_("alarm")
            rig.raise_("clear")
            wait_until(lambda: webhook.types == ["alarm", "clear"])
            assert rig.delivery_status()["hangs"].waiting == 2


def test_a_corrected_address_gets_what_was_owed(tmp_path, webhook):
    with Rig(tmp_path, notify=to_webhook(Webhook())) as rig:
        rig.raise_("alarm")
        problem_of(rig)
        rig.apply(settings_for(tmp_path, notify=to_webhook(webhook)))
        wait_until(lambda: webhook.types == ["alarm"])


def test_a_refused_picture_does_not_stop_the_words(tmp_path, webhook):
    webhook.answer = lambda body: 413 if "snapshot_jpeg" in body else 200
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.raise_("alarm")
        wait_until(lambda: webhook.types == ["alarm"])


@pytest.mark.parametrize("status", [400, 500])
def test_a_failing_all_clear_does_not_block_the_next_alarm(tmp_path, webhook, status):
    webhook.answer = lambda body: status if body["type"] == "clear" else 200
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        for kind in ("alarm", "clear", "alarm"):
            rig.raise_(kind)
        rig.settle()
    assert webhook.types == ["alarm", "alarm"]


def test_a_command_gets_alarms_alone_and_no_shell(tmp_path):
    notes, camera = tmp_path / "notes", "$(echo a); b"
    siren = {"command": [sys.executable, "-c", NOTE_ENVIRONMENT, str(notes), "$HOME *"]}
    with Rig(tmp_path, cameras=[camera], notify={"destinations": {"siren": siren}}) as rig:
        for kind in ("fault", "restored", "alarm", "clear"):
            rig.raise_(kind, camera)
        rig.settle()
    ((arguments, variables),) = lines_in(notes, 1)
    assert arguments == ["$HOME *"]
    assert (variables["SMOKE_TYPE"], variables["SMOKE_CAMERA"]) == ("alarm", camera)
    assert json.loads(variables["SMOKE_JSON"])["open_alarms"] == 1


def test_a_failing_siren_on_does_not_block_siren_off(tmp_path):
    notes = tmp_path / "notes"
    command = [sys.executable, "-c", NOTE_ENVIRONMENT, str(notes), "alarm"]
    siren = {"command": command, "events": ["alarm", "clear"]}
    with Rig(tmp_path, notify={"destinations": {"siren": siren}}) as rig:
        rig.raise_("alarm")
        assert problem_of(rig, "siren") == "the command ended with status 1"
        rig.raise_("clear")
        rig.settle()
    assert lines_in(notes, 2)[-1][1]["SMOKE_TYPE"] == "clear"


@pytest.mark.parametrize("ending", ["clear", "acknowledge"])
def test_a_failing_siren_is_tried_again_only_while_the_alarm_needs_it(tmp_path, ending):
    notes = tmp_path / "notes"
    siren = {"command": [sys.executable, "-c", NOTE_ENVIRONMENT, str(notes), "alarm"]}
    with Rig(tmp_path, notify={"destinations": {"siren": siren}}) as rig:
        alarm_id = rig.raise_("alarm")
        lines_in(notes, 2)
        rig.raise_("clear") if ending == "clear" else rig.acknowledge(alarm_id)
        rig.settle()
        assert rig.delivery_status()["siren"].sent == 0


def test_an_all_clear_that_an_alarm_overtakes_counts_that_alarm(tmp_path, webhook):
    go_on = threading.Event()
    webhook.answer = lambda body: go_on.wait() and 200
    with Rig(tmp_path, cameras=["yard", "hall"], notify=to_webhook(webhook)) as rig:
        rig.raise_("alarm")
        wait_until(lambda: webhook.requests)
        rig.raise_("clear")
        rig.raise_("alarm", "hall")
        go_on.set()
        rig.settle()
    told = [(body["type"], body["open_alarms"]) for body in webhook.received]
    assert told == [("alarm", 1), ("alarm", 1), ("clear", 1)]


def test_a_snoozed_alarm_does_not_keep_a_siren_on(tmp_path, webhook):
    with Rig(tmp_path, cameras=["yard", "hall"], notify=to_webhook(webhook)) as rig:
        rig.snooze("hall", 600)
        rig.raise_("alarm", "hall")
        rig.raise_("alarm")
        rig.raise_("clear")
        rig.settle()
    assert (webhook.types[-1], webhook.received[-1]["open_alarms"]) == ("clear", 0)


def test_the_heartbeat_repeats(tmp_path, webhook):
    with Rig(tmp_path, notify={"heartbeat": {"url": webhook.url, "interval_seconds": 1}}):
        wait_until(lambda: len(webhook.requests) >= 2)
    assert webhook.requests[0][:2] == ("GET", "/hook")


def test_secrets_reach_no_log_file_status_or_metric(tmp_path, webhook, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    # caplog also listens to loggers that are cut off from the root; the monitor's log does not.
    logged = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged)])
    webhook.answer = lambda body: 500
    where = f"127.0.0.1:{webhook.port}"
    destinations = {
        "hook": {"webhook": f"http://{where}/hush1", "headers": {"X-Key": "hush2"}},
        "phone": {"apprise": f"json://user:hush3@{where}/hush4"},
        "siren": {"command": [sys.executable, "-c", "import sys; sys.exit(sys.argv[1])", "hush5"]},
    }
    notify = {"destinations": destinations, "heartbeat": {"url": f"http://{where}/hush6"}}
    with Rig(tmp_path, notify=notify) as rig:
        rig.raise_("alarm")
        rig.raise_("fault", cause="cannot open rtsp://viewer:hush7@192.0.2.1/")
        problems = [problem_of(rig, name) for name in destinations]
        wait_until(lambda: "heartbeat" in logged.getvalue())
        said = f"{problems} {rig.metrics()} {rig.announced}"
    assert "500" in problems[0]
    assert "500" in problems[1]
    assert "hush" not in said + logged.getvalue()
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and b"hush" in p.read_bytes()]
