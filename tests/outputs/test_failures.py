"""Crashes, full disks and stuck outputs."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from monitor.errors import UserError
from monitor.outputs.recorder import STORAGE
from monitor.store import writer
from monitor.store.database import FILE_NAME
from monitor.store.events import EventReader
from monitor.store.files import save_snapshot
from tests.outputs.rig import Rig, settings_for, to_webhook
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook
from tests.store.stock import event_at, open_store

FLAP_FOR_EVER = """
import itertools, sys, time
from tests.outputs.rig import Rig
rig = Rig(sys.argv[1], notify={"destinations": {"hook": {"webhook": sys.argv[2]}}})
rig._announce = lambda event: print(event["id"], flush=True)
rig.start()
for kind in itertools.cycle(["alarm", "clear"]):
    rig.see(kind, event=kind)
    rig.store.writer.flush()
    time.sleep(0.004)
"""


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk takes root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with (folder / "filler").open("ab", buffering=0) as file, pytest.raises(OSError, match="space"):
        while True:
            file.write(bytes(4096))


def test_after_kill_9_all_that_was_announced_is_stored_and_every_alarm_is_delivered(tmp_path):
    webhook, announced, delays = Webhook(), [], random.Random(0)
    for _ in range(3):
        command = [sys.executable, "-c", FLAP_FOR_EVER, tmp_path, webhook.url]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            announced.append(int(process.stdout.readline()))
            time.sleep(delays.uniform(0, 0.4))
            process.kill()
            announced += map(int, process.stdout)
    assert len(set(announced)) == len(announced)
    with webhook, Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        stored = rig.store.events(limit=100_000)
        assert set(announced) <= {each.id for each in stored}
        assert rig.store.query("PRAGMA integrity_check") == [("ok",)]
        listed = {name for (name,) in rig.store.query("SELECT path FROM files")}
        files = {p.relative_to(tmp_path).as_posix() for p in tmp_path.glob("evidence/*/*")}
        assert files <= listed
        rig.settle()
    delivered = sum(1 + body["merged"] for body in webhook.received if body["type"] == "alarm")
    assert delivered == sum(each.event.type == "alarm" for each in stored)


def test_an_event_is_stored_before_anybody_hears_of_it(tmp_path):
    reader, found = EventReader(tmp_path), []
    with Webhook() as webhook, Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        webhook.answer = lambda body: found.append(reader.event(body["id"])) or 200
        rig._announce = lambda event: found.append(reader.event(event["id"]))
        for kind in ["alarm", "clear"] * 3:
            rig.see(kind, event=kind)
        wait_until(lambda: len(found) == 12)
    assert all(found)


def test_a_second_monitor_is_refused_while_readers_are_not(tmp_path):
    with Rig(tmp_path) as rig:
        alarm_id = rig.raise_("alarm")
        with pytest.raises(UserError, match="another smoke-monitor is using this store"):
            Rig(tmp_path).start()
        assert EventReader(tmp_path).event(alarm_id).event.type == "alarm"


def test_a_full_disk_is_a_fault_and_alarms_still_go_out_and_are_stored_later(small_disk):
    with Webhook() as webhook, Rig(small_disk, notify=to_webhook(webhook)) as rig:
        rig.store.writer.flush()
        fill(small_disk)
        (fault,) = wait_until(lambda: webhook.received)
        assert (fault["type"], fault["camera"]) == ("fault", STORAGE)
        assert "full" in fault["cause"]
        fill(small_disk)
        alarm_id = rig.raise_("alarm")
        wait_until(lambda: "alarm" in webhook.types)
        assert "snapshot_jpeg" in webhook.received[-1]
        assert rig.acknowledge(alarm_id)
        (small_disk / "filler").unlink()
        wait_until(lambda: "restored" in webhook.types)
        assert rig.store.event(alarm_id).acknowledged
    logged = map(json.loads, (small_disk / "events.jsonl").read_text().splitlines())
    assert [event["type"] for event in logged] == ["fault", "alarm", "restored"]


@pytest.mark.parametrize("has_store", [False, True])
def test_the_monitor_starts_on_a_full_disk(small_disk, has_store):
    if has_store:
        with Rig(small_disk) as rig:
            rig.raise_("warning")
    fill(small_disk)
    with Webhook() as webhook, Rig(small_disk, notify=to_webhook(webhook)) as rig:
        assert rig.open_levels("yard") == ({"all": "warning"} if has_store else {})
        rig.raise_("alarm")
        wait_until(lambda: sorted(webhook.types) == ["alarm", "fault"])
        (small_disk / "filler").unlink()
        wait_until(lambda: "restored" in webhook.types)
        assert len(rig.store.events()) == 3 + has_store


def test_a_full_disk_can_be_listed_and_a_lower_limit_makes_room(small_disk, cli):
    with open_store(small_disk) as store:
        save_snapshot(store, store.add(event_at()), bytes(2_000_000))
    fill(small_disk)
    assert [event["id"] for event in cli("events", small_disk, "--json").events] == [1]
    with Rig(small_disk) as rig:
        wait_until(lambda: rig.store.writer.problem and rig.announced)
        rig.apply(settings_for(small_disk, storage={"max_gigabytes": 0.001}))
        wait_until(lambda: rig.announced[-1]["type"] == "restored", timeout_s=20)
        assert rig.store.event(1).snapshot is None


def test_a_stalled_disk_stops_no_alarm_and_is_a_fault_only_if_it_lasts(tmp_path, monkeypatch):
    moving, commit = threading.Event(), writer.Writer._commit
    monkeypatch.setattr(writer, "_PATIENCE_S", 0.1)
    monkeypatch.setattr(writer.Writer, "_commit", lambda *given: moving.wait() and commit(*given))
    with Webhook() as webhook, Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        alarm_id = rig.raise_("alarm")
        wait_until(lambda: webhook.types)
        assert rig.storage_fault is None
        monkeypatch.setattr(writer, "_LONGEST_STALL_S", 0)
        wait_until(lambda: webhook.types == ["alarm", "fault"])
        moving.set()
        wait_until(lambda: rig.store.event(alarm_id))


def test_a_store_locked_by_another_program_stops_no_alarm(tmp_path):
    with Webhook() as webhook, Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        with closing(sqlite3.connect(tmp_path / FILE_NAME)) as intruder:
            intruder.execute("BEGIN IMMEDIATE")
            alarm_id = rig.raise_("alarm")
            wait_until(lambda: sorted(webhook.types) == ["alarm", "fault"])
        wait_until(lambda: rig.store.event(alarm_id))


def test_a_stuck_console_stops_no_notification_and_no_shutdown(tmp_path):
    stuck = threading.Event()
    with Webhook() as webhook, Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig._announce = lambda event: stuck.wait()
        rig.see("alarm", event="alarm")
        rig.see("clear", event="clear")
        wait_until(lambda: webhook.types == ["alarm", "clear"])
    stuck.set()


def test_a_damaged_store_is_set_aside_and_watching_goes_on(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"not a database" * 1000)
    with Rig(tmp_path) as rig:
        assert rig.store.event(rig.raise_("alarm"))
    (kept,) = tmp_path.glob("damaged-*.db")
    assert kept.read_bytes().startswith(b"not a database")


def test_damage_found_only_on_writing_is_set_aside_too(tmp_path):
    with Rig(tmp_path) as rig:
        rig.raise_("alarm")
        ((page,),) = rig.store.query("SELECT rootpage FROM sqlite_master WHERE name = 'hours'")
    with (tmp_path / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with Rig(tmp_path) as rig:
        fault_id = rig.raise_("fault")
        wait_until(lambda: list(tmp_path.glob("damaged-*.db")) and rig.store.event(fault_id))


def test_a_store_of_a_later_format_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(UserError, match="format 99"):
        Rig(tmp_path).start()
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_storage_path_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="cannot keep the store here"):
        Rig(tmp_path / "file").start()


def test_a_storage_folder_deleted_while_running_is_begun_again(tmp_path):
    with Rig(tmp_path / "store") as rig:
        rig.raise_("fault")
        shutil.rmtree(tmp_path / "store", ignore_errors=True)
        alarm_id = rig.raise_("alarm")
        wait_until(lambda: rig.store.event(alarm_id), timeout_s=10)
