"""What a release has stored must open in every later one."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from monitor.settings.outputs import StorageSettings
from monitor.store.database import FILE_NAME, SCHEMA_VERSION
from monitor.store.events import EventFilter, EventReader, StoredEvent
from monitor.store.retention import enforce_retention
from monitor.store.store import DAY_S
from tests.outputs.rig import Rig, to_webhook
from tests.servers.webhook import Webhook
from tests.store.stock import NOON, event_at, open_store

SNAPSHOT, CLIP = (f"evidence/2027-01-31/120100-yard-2.{ending}" for ending in ("jpg", "mp4"))
WHY = {
    "area": 0.031,
    "box": (0.41, 0.2, 0.58, 0.55),
    "duration_s": 3.2,
    "growth_per_second": 0.004,
    "confidence": 0.9,
}
EVENTS = [
    StoredEvent(1, event_at(0, "warning", trigger="area", **WHY)),
    StoredEvent(
        2, event_at(1, trigger="area", **WHY), NOON + timedelta(minutes=3), True, SNAPSHOT, CLIP
    ),
    StoredEvent(3, event_at(2, "clear")),
    StoredEvent(4, event_at(4, "fault", "01", cause="the stream was lost")),
    StoredEvent(5, event_at(5, "restored", "01")),
    StoredEvent(
        6,
        event_at(6, "alarm", "склад", "door", trigger="growth", **WHY),
        NOON + timedelta(minutes=7),
    ),
]


def frozen_store(folder, version):
    folder.mkdir()
    text = Path(__file__).with_name(f"format_{version}.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        connection.executescript(text)
    return folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("time.time", lambda: NOON.timestamp() + 1200)
    folder = frozen_store(tmp_path / "old", 1)
    (folder / SNAPSHOT).parent.mkdir(parents=True)
    for name in (SNAPSHOT, CLIP):
        (folder / name).touch()
    return folder


def test_format_1_is_listed_and_exported_whole(folder, cli):
    reader = EventReader(folder)
    assert reader.events() == EVENTS[::-1]
    wanted = EventFilter(["01"], since=NOON + timedelta(minutes=5), acknowledged=False)
    assert reader.events(wanted) == [EVENTS[4]]
    assert cli("events", folder, "--json").events == [
        json.loads(json.dumps(stored.to_dict())) for stored in EVENTS
    ]


def test_a_monitor_carries_on_from_format_1(folder):
    cameras = {"yard": {}, "склад": {"zones": {"door": {"polygon": [[0, 0], [1, 0], [1, 1]]}}}}
    with Webhook() as webhook, Rig(folder, cameras=cameras, notify=to_webhook(webhook)) as rig:
        assert rig.open_events() == EVENTS[5:]
        assert list(rig.snoozes()) == ["yard"]
        noon = NOON.timestamp()
        samples = rig.history.samples("yard", "all", noon, noon + 120)
        assert samples == [(noon + 60, 0.25), (noon + 61, 0.5)]
        rig.settle()
        assert [(body["id"], body["camera"]) for body in webhook.received] == [(6, "склад")]
        assert rig.raise_("fault") == 7
        assert rig.store.events()[:0:-1] == EVENTS
        assert rig.store.file(CLIP)
    assert not list(folder.glob("damaged-*"))


def test_retention_knows_the_age_and_the_files_of_format_1(folder):
    with open_store(folder) as store:
        for days, kept in ((29, True), (2, False)):
            store.clock._offset += days * DAY_S
            enforce_retention(store, StorageSettings())
            assert (folder / CLIP).exists() == bool(store.event(2)) == kept


def test_a_changed_schema_needs_a_new_version_and_a_frozen_store_of_its_own(tmp_path):
    with open_store(tmp_path / "new"):
        pass
    new, frozen = (
        EventReader(folder).query("SELECT sql FROM sqlite_master ORDER BY name")
        for folder in (tmp_path / "new", frozen_store(tmp_path / "frozen", SCHEMA_VERSION))
    )
    assert new == frozen
