import time

import pytest

from monitor.settings.outputs import StorageSettings
from monitor.store.files import save_snapshot
from monitor.store.history import History
from monitor.store.retention import enforce_retention
from monitor.store.store import DAY_S
from tests.store.stock import NOON, event_at, open_store

YEAR_S = 365 * DAY_S


def alarm_with_snapshot(store, size=100, **keys):
    stored = store.add(event_at(**keys))
    save_snapshot(store, stored, bytes(size))
    store.writer.flush()
    return store.event(stored.id)


def run_for(store, days):
    store.clock._offset += days * DAY_S


def tidy(store, **keys):
    enforce_retention(store, StorageSettings(**keys))
    store.writer.flush()
    return [stored.id for stored in reversed(store.events(limit=10_000))]


def test_old_evidence_goes_but_not_an_alarm_in_force_or_anybody_elses_files(tmp_path):
    with open_store(tmp_path) as store:
        old, in_force = alarm_with_snapshot(store), alarm_with_snapshot(store)
        lone = alarm_with_snapshot(store, minutes=1440)
        store.save_open(in_force.id, "alarm")
        foreign = [
            tmp_path / "holiday.mp4",
            (tmp_path / old.snapshot).with_name("120000-yard-9.jpg"),
        ]
        for path in foreign:
            path.touch()
        run_for(store, 29)
        recent = alarm_with_snapshot(store)
        assert len(tidy(store)) == 4
        run_for(store, 2)
        assert tidy(store) == [in_force.id, recent.id]
        assert [bool(store.file(s.snapshot)) for s in (old, in_force, recent)] == [
            False,
            True,
            True,
        ]
        assert not (tmp_path / lone.snapshot).parent.exists()
        assert all(path.exists() for path in foreign)


def test_past_the_size_limit_the_oldest_files_go_and_their_events_stay(tmp_path):
    with open_store(tmp_path) as store:
        ids = [alarm_with_snapshot(store, 1_000_000).id for _ in range(5)]
        assert tidy(store, max_gigabytes=0.0025) == ids
        assert [bool(store.event(i).snapshot) for i in ids] == [False, False, False, True, True]
    assert len(list(tmp_path.glob("evidence/*/*"))) == 2


def test_events_alone_cannot_outgrow_the_size_limit(tmp_path):
    with open_store(tmp_path) as store:
        for _ in range(7000):
            store.add(event_at())
        kept = tidy(store, max_gigabytes=0.0008)
    assert kept[-1] == 7000
    assert 1000 <= len(kept) <= 3000


def test_ids_are_never_used_twice(tmp_path):
    with open_store(tmp_path) as store:
        first = store.add(event_at())
        run_for(store, 31)
        assert tidy(store) == []
    with open_store(tmp_path) as store:
        assert store.add(event_at()).id > first.id


def test_history_lasts_a_little_over_a_week(tmp_path):
    with open_store(tmp_path) as store:
        history, noon = History(store), NOON.timestamp()
        history.add("yard", "all", noon + 1, 0.5)
        history.save()
        for days, expected in ((7.5, 1), (1, 0)):
            run_for(store, days)
            tidy(store)
            assert len(history.samples("yard", "all", noon, noon + 60)) == expected


@pytest.mark.parametrize("step_s", [-56 * YEAR_S, 10 * YEAR_S])
def test_a_stepping_clock_deletes_nothing_while_running_or_across_a_restart(
    tmp_path, monkeypatch, step_s
):
    stepped = time.time() + step_s
    with open_store(tmp_path) as store:
        before = alarm_with_snapshot(store)
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: stepped)
            during = alarm_with_snapshot(store, minutes=step_s / 60)
            assert tidy(store) == [before.id, during.id]
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: stepped)
        with open_store(tmp_path) as store:
            assert tidy(store) == [before.id, during.id]
    with open_store(tmp_path) as store:
        assert tidy(store) == [before.id, during.id]
        assert store.file(before.snapshot)
        run_for(store, 31)
        assert tidy(store) == []


def test_nights_and_weekends_with_the_pc_off_count(tmp_path, monkeypatch):
    now = time.time()
    with open_store(tmp_path) as store:
        store.add(event_at())
    for days in range(2, 33, 2):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY_S - 60)
        with open_store(tmp_path) as store:
            assert bool(tidy(store)) == (days <= 30)
